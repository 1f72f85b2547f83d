import io
import struct
import zlib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import ExifTags, Image

from common.errors import BadInput, TooLarge
from common.images import MAX_BYTES, preview
from tests.inspections.samples import phone_photo, saved


def opened(data):
    return Image.open(io.BytesIO(data))


@pytest.mark.parametrize("format", ["JPEG", "HEIF", "WEBP", "PNG"])
def test_a_phone_photo_comes_out_upright_and_without_its_place(format):
    original = phone_photo(format)
    assert opened(original).getexif().get_ifd(ExifTags.IFD.GPSInfo)

    shown = preview(original, 2000)

    image = opened(shown)
    assert image.size == (40, 80)
    assert image.getpixel((20, 10))[0] > 200 > image.getpixel((20, 70))[0]
    assert not image.getexif()
    assert b"SamplePhone" not in shown


def test_a_large_picture_is_scaled_and_a_small_one_is_not():
    assert opened(preview(saved(Image.new("RGB", (3000, 1500)), "JPEG"), 600)).size == (600, 300)
    assert opened(preview(saved(Image.new("RGB", (30, 15)), "JPEG"), 600)).size == (30, 15)


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled_rather_than_clipped(format):
    grey = saved(Image.new("I;16", (8, 8), 16384), format)
    assert opened(preview(grey, 8)).getpixel((4, 4)) == pytest.approx((64, 64, 64), abs=2)


def test_transparency_becomes_white():
    clear = saved(Image.new("RGBA", (8, 8), (0, 0, 0, 0)), "PNG")
    assert opened(preview(clear, 8)).getpixel((4, 4)) == (255, 255, 255)


@pytest.mark.parametrize("data", [b"", b"words", b"<svg xmlns='http://www.w3.org/2000/svg'/>", phone_photo()[:-40]])
def test_what_is_no_whole_picture_is_refused(data):
    with pytest.raises(BadInput, match="not a whole picture"):
        preview(data, 100)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [10_001, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    data = saved(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(TooLarge, match="100 megapixels"):
        preview(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:], 100)


def test_too_many_bytes_are_refused():
    with pytest.raises(TooLarge, match="25 MiB"):
        preview(phone_photo() + bytes(MAX_BYTES), 100)


def test_photos_are_added_together_or_not_at_all(cast, signed_in, draft):
    client, url = signed_in(cast.operator), reverse("inspection-photos", args=[draft.pk])

    def post(second):
        files = [SimpleUploadedFile("front.jpg", phone_photo()), SimpleUploadedFile("rear.heic", second)]
        return client.post(url, {"photos": files, "caption": "As it arrived"})

    refused = post(b"words")
    assert refused.status_code == 400
    assert "rear.heic: This is not a whole picture" in refused.text
    assert "As it arrived" in refused.text
    assert not draft.photos.exists()

    assert post(phone_photo("HEIF")).status_code == 302
    first, second = draft.photos.all()
    assert opened(client.get(reverse("draft-photo", args=[draft.pk, second.pk])).content).size == (40, 80)

    client.post(reverse("draft-photo-remove", args=[draft.pk, first.pk]))
    assert list(draft.photos.all()) == [second]
