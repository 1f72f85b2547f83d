import io
import struct
import zlib
from dataclasses import replace

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from acceptance.criteria import confined, pixels

SOUND = {"images": {"files": "*", "size": "64x36"}}
CLOSE = {"images": {"files": "*", "equals": "reference"}}
RAMP = np.broadcast_to(np.linspace(20, 220, 64)[None, :, None], (36, 64, 3)).astype(np.uint8)


def noise(seed, levels):
    return np.random.default_rng(seed).integers(0, levels, RAMP.shape, dtype=np.uint8)


def encoded(levels, kind="PNG", convert=lambda image: image):
    convert(Image.fromarray(levels)).save(file := io.BytesIO(), kind)
    return file.getvalue()


def exr(light, layer="", **windows):
    channels = {layer + name: np.ascontiguousarray(light[:, :, at], np.float32) for at, name in enumerate("RGB")}
    header = {f"{name}Window": (np.int32(box[:2]), np.int32(box[2:])) for name, box in windows.items()}
    OpenEXR.File({"type": OpenEXR.scanlineimage, **header}, channels).write(file := io.BytesIO())
    return file.getvalue()


def linear(levels):
    return ((levels / 255 + 0.055) / 1.055) ** 2.4


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + FRAME[24:29]
    return FRAME[:12] + header + struct.pack(">I", zlib.crc32(header)) + FRAME[33:]


FRAME = encoded(RAMP + noise(1, 3))
DAMAGED = "does not decode: it is cut short, damaged or not an image"
FAULTS = {
    "zero-bytes.png": (b"", "failed", "is empty (0 bytes)"),
    "half.png": (FRAME[: len(FRAME) // 2], "failed", DAMAGED),
    "no-end.png": (FRAME[:-3], "failed", DAMAGED),
    "half.jpg": (encoded(RAMP + noise(1, 30), "JPEG")[:-200], "failed", DAMAGED),
    "half.exr": (exr(linear(RAMP + noise(1, 3)))[:-200], "failed", DAMAGED),
    "text.png": (b"Error: out of memory", "failed", DAMAGED),
    "dithered-black.png": (encoded(noise(1, 2)), "failed", "is blank: one near-flat colour, #0"),
    "pink.png": (encoded(RAMP * 0 + np.uint8([255, 0, 255])), "failed", "is blank: one near-flat colour, #ff00ff"),
    "only-alpha.png": (encoded(np.dstack([RAMP * 0, RAMP[:, :, 0]])), "failed", "is blank"),
    "black-16.png": (encoded(noise(1, 255)[:, :, 0].astype(np.uint16)), "failed", "is blank"),
    "black.exr": (exr(RAMP * 0.0), "failed", "is blank"),
    "nan.exr": (exr(np.where(RAMP == 20, np.nan, 0.5)), "failed", "has pixels that are NaN or infinite"),
    "small.png": (encoded(RAMP[:18, :32]), "failed", "is 32x18, not 64x36"),
    "vast.png": (png_claiming(10_001, 10_000), "not_checked", "is larger than the limit of 100 megapixels"),
    "vaster.png": (png_claiming(90_000, 90_000), "not_checked", "is larger than the limit of 100 megapixels"),
    "frame.dpx": (b"SDPX" + bytes(100), "not_checked", "is in a format that is not read"),
}


def test_each_faulty_frame_is_named_and_shown_before_its_sound_twin(check, capfd):
    files = {"0-sound.png": FRAME} | {name: content for name, (content, _, _) in FAULTS.items()}
    rules = [{"name": name, "images": {"files": ["0-sound.png", name], "size": "64x36"}} for name in files]
    sound, *faulty = check(files, *rules).step.findings
    assert (sound.verdict, sound.observed) == ("passed", "1 of 1 image without a fault")
    for finding in faulty:
        _, verdict, words = FAULTS[finding.name]
        assert (finding.verdict, finding.files) == (verdict, (finding.name, "0-sound.png"))
        assert finding.reason.startswith(f"{finding.name} {words}")
    assert capfd.readouterr().out == ""


def test_a_frame_past_the_size_limit_is_not_checked(check):
    said = check({"1.png": FRAME + bytes(pixels.MAX_BYTES)}, SOUND).said
    assert said == ("not_checked", "1.png is larger than the limit of 25 MiB.")


def test_a_stray_pixel_is_not_a_picture_but_a_small_object_is(check):
    dark = np.zeros((200, 200, 3), np.uint8)
    dark[0, 0] = 255
    stray = encoded(dark)
    dark[:3, :3] = 255
    rules = [{"files": "stray.png"}, {"files": "object.png"}, {"files": "stray.png", "not_blank": False}]
    judged = check({"stray.png": stray, "object.png": encoded(dark)}, *({"images": rule} for rule in rules))
    assert [finding.verdict for finding in judged.step.findings] == ["failed", "passed", "passed"]


def test_the_same_picture_in_any_encoding_is_close(check):
    forms = {
        "another-render": encoded(RAMP + noise(2, 3)),
        "16-bit-grey": encoded(RAMP[:, :, 0].astype(np.uint16) * 257),
        "palette": encoded(RAMP, convert=lambda image: image.quantize(256)),
        "transparent": encoded(np.dstack([RAMP, RAMP[:, :, 0] * 0])),
        "jpeg": encoded(RAMP, "JPEG"),
        "tiff": encoded(RAMP, "TIFF"),
        "exr": exr(linear(RAMP)),
        "layered-exr": exr(linear(RAMP), "ViewLayer.Combined."),
    }
    first = check(dict.fromkeys(forms, FRAME), CLOSE)
    assert first.finding.verdict == "needs_review"
    assert check(forms, CLOSE, reference=first).said == ("passed", "")
    assert {Image.open(io.BytesIO(pixels.preview(form, 32))).size for form in forms.values()} == {(32, 18)}


@pytest.mark.parametrize(
    "second, limit, reason",
    [
        (encoded(RAMP + 2), {}, ""),
        (encoded(RAMP + 3), {}, "2.png differs from the reference's by 0.0118, where 0.01 is allowed."),
        (encoded(RAMP + 3), {"max_diff": 0.02}, ""),
        (encoded(RAMP + 1), {"max_diff": 0}, "2.png differs from the reference's by 0.00392, where 0 is allowed."),
        (encoded(RAMP[:, ::-1]), {}, "2.png differs from the reference's by 0.398, where 0.01 is allowed."),
        (encoded(RAMP[:18]), {}, "2.png is 64x18, but the reference's is 64x36."),
        (None, {}, "2.png is in the reference but missing here."),
    ],
    ids=["near", "beyond", "allowed", "exact", "mirrored", "resized", "missing"],
)
def test_distance_from_the_reference(check, second, limit, reason):
    rule = {"images": CLOSE["images"] | limit}
    first = check({"1.png": FRAME, "2.png": encoded(RAMP)}, rule)
    said = check({"1.png": FRAME, "2.png": second}, rule, reference=first).said
    assert said == ("failed" if reason else "passed", reason)


def test_a_damaged_region_cannot_hide_in_the_mean(check):
    frame = np.broadcast_to(np.linspace(60, 220, 640)[None, :, None], (360, 640, 3)).astype(np.uint8)
    noisy = frame + np.random.default_rng(1).integers(0, 4, frame.shape, dtype=np.uint8)
    noisy[100, 100] = noisy[-1, -1] = 255  # fireflies
    holed = frame.copy()
    holed[350:, 630:] = 0  # 0.04% of the frame
    first = check({"1.png": encoded(frame)}, CLOSE)
    assert check({"1.png": encoded(noisy)}, CLOSE, reference=first).said == ("passed", "")
    damaged = check({"1.png": encoded(holed)}, CLOSE, reference=first).finding
    assert (damaged.verdict, damaged.observed[:12]) == ("needs_review", "0 of 1 image")
    assert "overall, but differs by 0.856 in the 10x10 pixels at x=630, y=350" in damaged.reason
    lenient = {"images": CLOSE["images"] | {"max_diff": 0.1}}
    assert check({"1.png": encoded(holed)}, lenient, reference=first).finding.verdict == "passed"


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (5, 7)])
def test_the_difference_of_tiny_frames(shape):
    black, white = (encoded(np.full(shape, level, np.uint8)) for level in (0, 255))
    measures = pixels.measure(black, white)
    assert (measures.difference, measures.region_difference) == (1, 1)


def test_a_decoder_that_dies_costs_only_its_frame(check, monkeypatch):
    call = confined.call

    def crash_on_one(function, question, data, *rest, **limits):
        if data.endswith(b"crash"):
            return call("ctypes:string_at", 0, **limits)
        return call(function, question, data, *rest, **limits)

    monkeypatch.setattr(confined, "call", crash_on_one)
    finding = check({"1.png": FRAME + b"crash", "2.png": FRAME}, SOUND).finding
    assert (finding.verdict, finding.observed) == ("not_checked", "1 of 2 images without a fault")
    assert finding.reason == "1.png could not be read: its decoder crashed (signal 11)."


def test_a_blank_frame_fails_without_a_reference_too(check):
    assert check({"1.png": encoded(noise(1, 2))}, CLOSE).finding.verdict == "failed"


def test_a_frame_that_the_reference_never_had_whole_needs_review(check):
    first = check({"1.png": FRAME, "2.png": b""}, CLOSE)
    said = check({"1.png": FRAME, "2.png": FRAME}, CLOSE, reference=first).said
    assert said == ("needs_review", "the reference has no usable 2.png to compare with.")


def test_a_lost_reference_frame_is_not_checked(check):
    first = check({"1.png": FRAME}, CLOSE)
    first.step = replace(first.step, attachments={})
    said = check({"1.png": FRAME}, CLOSE, reference=first).said
    assert said == ("not_checked", "the reference's copy of 1.png is no longer available.")


def test_an_exrs_frame_is_its_display_window():
    light = linear(RAMP)
    whole = exr(light)
    overscan = exr(np.pad(light, ((4, 4), (4, 4), (0, 0))), data=(-4, -4, 67, 39), display=(0, 0, 63, 35))
    shifted = exr(light, data=(100, 100, 163, 135), display=(100, 100, 163, 135))
    assert [pixels.measure(each, whole).difference for each in (overscan, shifted)] == [0, 0]
    outside = pixels.measure(exr(light, data=(-200, 0, -137, 35), display=(0, 0, 63, 35)))
    assert (outside.size, outside.flat_colour) == ((64, 36), "#000000")
    with pytest.raises(pixels.Unsupported, match="megapixels"):
        pixels.measure(exr(light, data=(0, 0, 63, 35), display=(0, 0, 20_000, 20_000)))


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_16_bits_of_data_are_blank_only_when_they_hold_nothing_but_noise(kind):
    grain = np.random.default_rng(1).normal(0, 20, (200, 300))
    thing = np.pad(np.ones((60, 60)), ((70, 70), (120, 120)))
    pictures = {"depth": 1400 - 600 * thing + grain, "labels": 7 * thing, "grain": 900 + grain, "dark": grain.clip(0)}
    blank = [
        name for name, each in pictures.items() if pixels.measure(encoded(each.astype(np.uint16), kind)).flat_colour
    ]
    assert blank == ["grain", "dark"]


def one_channel_exr(values, name):
    OpenEXR.File({"type": OpenEXR.scanlineimage}, {name: values.astype(np.float32, "C")}).write(file := io.BytesIO())
    return file.getvalue()


def with_sky(metres):
    return np.where(np.arange(len(metres))[:, None] < 8, 1e10, metres)


DEPTH_FILES = {
    "millimetres.png": lambda metres: encoded((metres * 1000).astype(np.uint16)),
    "micrometres.tiff": lambda metres: encoded((metres * 1e6).astype(np.int32), "TIFF"),
    "negative.tiff": lambda metres: encoded((metres * -1000).astype(np.int32), "TIFF"),
    "metres.tiff": lambda metres: encoded(metres.astype(np.float32), "TIFF"),
    "z.exr": lambda metres: one_channel_exr(metres, "Z"),
    "sky.exr": lambda metres: one_channel_exr(with_sky(metres), "V"),
    "grey.exr": lambda metres: exr(np.dstack([with_sky(metres)] * 3)),
}


def test_depth_is_compared_on_its_own_scale(check):
    metres = np.broadcast_to(np.linspace(2, 4, 64), (36, 64))
    dented = metres - np.pad(np.full((6, 6), 0.6), ((20, 10), (28, 30)))
    rule = {"images": CLOSE["images"] | {"not_blank": False}}
    first = check({name: write(metres) for name, write in DEPTH_FILES.items()}, rule)
    near = check({name: write(metres + 0.002) for name, write in DEPTH_FILES.items()}, rule, reference=first)
    assert near.said == ("passed", "")
    for wrong in (metres + 0.4, dented):
        found = check({name: write(wrong) for name, write in DEPTH_FILES.items()}, rule, reference=first).finding
        assert (found.verdict, found.observed[:13]) == ("needs_review", "0 of 7 images")
        assert "if it holds depth or labels it differs by 0." in found.reason


@pytest.mark.parametrize("name", [name for name in DEPTH_FILES if name != "grey.exr"])
def test_depth_past_full_scale_is_not_blank(name):
    assert not pixels.measure(DEPTH_FILES[name](np.broadcast_to(np.linspace(2, 4, 64), (36, 64)))).flat_colour
    assert bool(pixels.measure(DEPTH_FILES[name](np.full((36, 64), 3.0))).flat_colour) is (name != "sky.exr")


def test_a_mask_with_other_labels_is_not_the_same_mask(check):
    mask = np.pad(np.full((20, 20), 7, np.uint8), 10)
    first = check({"m.png": encoded(mask)}, CLOSE)
    assert check({"m.png": encoded(mask)}, CLOSE, reference=first).finding.verdict == "passed"
    assert check({"m.png": encoded(mask // 7 * 9)}, CLOSE, reference=first).finding.verdict == "needs_review"
