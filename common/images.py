"""Make a picture that is safe to show out of one that a person or a host sent."""

import io
import warnings

from PIL import Image, ImageCms, ImageOps
from pillow_heif import register_heif_opener

from common.errors import BadInput, TooLarge

MAX_BYTES = 25 * 2**20
MAX_PIXELS = 100_000_000
# Named, because Pillow would otherwise hand PostScript to Ghostscript. TGA has no signature, so it comes last.
_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF", "PPM", "TGA")

register_heif_opener()
# Pillow warns from 89 megapixels; the limit here is checked before any pixel is decoded.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def preview(data: bytes, longest: int) -> bytes:
    """An upright sRGB JPEG of at most `longest` pixels a side, made from the pixels alone: no metadata survives."""
    if len(data) > MAX_BYTES:
        raise TooLarge("image_too_large", "The picture is larger than the limit of 25 MiB.")
    too_many = TooLarge("image_too_large", "The picture has more than the limit of 100 megapixels.")
    try:
        Image.init()
        with Image.open(io.BytesIO(data), formats=[name for name in _FORMATS if name in Image.OPEN]) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_many
            profile = image.info.get("icc_profile")
            image.draft(None, (longest, longest))  # a JPEG then decodes at a fraction of its size
            shown = _eight_bit(ImageOps.exif_transpose(image))
            shown.thumbnail((longest, longest), Image.Resampling.LANCZOS)
    except TooLarge:
        raise
    except Image.DecompressionBombError:
        raise too_many from None
    except Exception as error:  # decoders raise nearly anything on damaged data
        raise BadInput(
            "not_an_image", "This is not a whole picture in a known format: JPEG, PNG, HEIC, WebP, AVIF, TIFF or BMP."
        ) from error
    bare = Image.new("RGB", shown.size, "white")
    bare.paste(_in_srgb(shown, profile), mask=shown.getchannel("A") if shown.mode == "RGBA" else None)
    output = io.BytesIO()
    bare.save(output, "JPEG", quality=86)
    return output.getvalue()


def _eight_bit(image: Image.Image) -> Image.Image:
    # Pillow's own conversion clips deep greys at 255 instead of scaling them, which turns them white.
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda value: value * (1 / 257))
    elif image.mode == "F":
        image = image.point(lambda value: value * 255)
    return image.convert("RGBA" if image.has_transparency_data else "RGB")


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Phones shoot in Display P3, which looks washed out once its profile is dropped."""
    colours = image.convert("RGB")
    if not profile:
        return colours
    try:
        return ImageCms.profileToProfile(colours, io.BytesIO(profile), ImageCms.createProfile("sRGB")) or colours
    except (ImageCms.PyCMSError, OSError):
        return colours
