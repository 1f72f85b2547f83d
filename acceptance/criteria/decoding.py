"""Decodes a host's images and measures them. Alpha is ignored throughout. Only `pixels` calls this, confined."""

import io
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import OpenEXR
from numpy.typing import NDArray
from PIL import Image

from acceptance.criteria.pixels import MAX_BYTES, MAX_PIXELS, Unreadable, Unsupported

# A frame is blank when at most one pixel in FLAT_OUTLIERS is over FLAT_LEVELS (of 255) from the median colour.
FLAT_LEVELS = 4
FLAT_OUTLIERS = 10_000
# Depth and labels use little of full scale, or go past it. There the levels are the file's own, if clear of its noise.
NOISE_FACTOR = 8
MAX_LABEL = 63  # 8-bit grey that stays this dark may be a mask
# A region is a square of two by two cells: 1/32 of the shorter side, and at least 8 pixels.
_CELLS_ACROSS = 64
_SMALLEST_CELL = 4

_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "PPM", "TGA")
_UNSUPPORTED = (b"SDPX", b"XPDS", b"\x80\x2a\x5f\xd7", b"#?RADIANCE", b"#?RGBE", b"\0\0\0\x0cjP  ", b"\x01\xda")
_EXR = b"\x76\x2f\x31\x01"
_PNG_END = b"IEND\xaeB`\x82"
_PIXELS_AT_ONCE = 250_000
_DAMAGED = "does not decode: it is cut short, damaged or not an image"


@dataclass(frozen=True)
class Picture:
    levels: NDArray[Any]  # height x width x (1 or 3), of 8 or 16 bits
    values: NDArray[Any] | None = None  # height x width as stored, where they may be depth or labels and not brightness

    @property
    def size(self) -> tuple[int, int]:
        return self.levels.shape[1], self.levels.shape[0]

    @property
    def scale(self) -> int:
        return int(np.iinfo(self.levels.dtype).max)

    def strips(self) -> Iterator[NDArray[np.int32]]:
        """The pixels on a 16-bit scale, a part at a time so that a large frame is never copied whole."""
        pixels = self.levels.reshape(-1, self.levels.shape[2])
        for start in range(0, len(pixels), _PIXELS_AT_ONCE):
            yield pixels[start : start + _PIXELS_AT_ONCE].astype(np.int32) * (65535 // self.scale)


def answer(question: str, *arguments: Any) -> tuple[str, Any]:
    """The name of the exception and its message, or no name and what `question` returned."""
    try:
        return "", (measure if question == "measure" else preview)(*arguments)
    except Unreadable as problem:
        return type(problem).__name__, str(problem)


def measure(data: bytes, reference: bytes | None) -> dict[str, Any]:
    """The fields of `pixels.Measures`."""
    picture = decode(data)
    found: dict[str, Any] = {"size": picture.size, "flat_colour": flat_colour(picture)}
    try:
        theirs = None if reference is None else decode(reference)
    except Unreadable:
        theirs = None
    if theirs is None:
        return found
    if theirs.size == picture.size:
        found |= difference(picture, theirs)
        if picture.values is not None and theirs.values is not None:
            found["as_data"] = _difference_as_data(picture.values, theirs.values)
    return {**found, "reference_size": theirs.size}


def decode(data: bytes) -> Picture:
    if not data:
        raise Unreadable("is empty (0 bytes)")
    if len(data) > MAX_BYTES:
        raise Unsupported(f"is larger than the limit of {MAX_BYTES >> 20} MiB for an image")
    if data.startswith(_UNSUPPORTED) or data[4:8] == b"ftyp":
        raise Unsupported(f"is in a format that is not read; use OpenEXR, {', '.join(_FORMATS)}")
    try:
        return _decode_exr(data) if data.startswith(_EXR) else _decode_with_pillow(data)
    except (Unreadable, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise _too_many_pixels() from None
    except Exception as error:  # decoders raise nearly anything on damaged data
        raise Unreadable(_DAMAGED) from error


def flat_colour(picture: Picture) -> str:
    """The colour of a blank frame, such as `#000000`; empty when the frame shows something."""
    width, height = picture.size
    step = max(1, min(width, height) // 200)  # a sample finds the colour of a frame that has only one
    median = np.median(picture.levels[::step, ::step], axis=(0, 1)) * (65535 // picture.scale)
    allowed = width * height // FLAT_OUTLIERS
    if _more_than(allowed, ((np.abs(strip - median) > FLAT_LEVELS * 257).any(axis=1) for strip in picture.strips())):
        return ""
    if (values := picture.values) is not None and picture.levels.shape[2] == 1 and min(width, height) > 1:
        middle = float(np.median(values[::step, ::step].astype(np.float64)))
        least = FLAT_LEVELS * (max(abs(middle), 1) / 65535 if values.dtype.kind == "f" else 1)
        near = max(least, NOISE_FACTOR * _noise(values, step))
        if _more_than(allowed, (np.abs(row.astype(np.float64) - middle) > near for row in values)):
            return ""
    return "#" + "".join(f"{round(level / 257):02x}" for level in np.broadcast_to(median, 3))


def _more_than(allowed: int, parts: Iterator[NDArray[np.bool_]]) -> bool:
    return any(total > allowed for total in accumulate(int(part.sum()) for part in parts))


def _noise(values: NDArray[Any], step: int) -> float:
    """The mean difference between neighbours, across or down, in a sample."""
    here = values[:-1:step, :-1:step].astype(np.float64)
    return max(float(np.abs(here - other).mean()) for other in (values[:-1:step, 1::step], values[1::step, :-1:step]))


def _difference_as_data(ours: NDArray[Any], theirs: NDArray[Any]) -> dict[str, Any]:
    """The fields of `pixels.AsData`: full scale is the range of the reference's own values."""
    step = max(1, min(theirs.shape) // 500)
    sample = theirs[::step, ::step].astype(np.float64)
    low, high = sample.min(), sample.max()
    # The extremes often stand for "no reading" or for the sky, and would dwarf the rest.
    inner = sample[(low < sample) & (sample < high)]
    if inner.size and inner.min() < inner.max():
        low, high = inner.min(), inner.max()
    scale = high - low or abs(high) or 1
    apart = np.empty((*ours.shape, 1), np.uint16)
    for row, (one, other) in enumerate(zip(ours, theirs, strict=True)):
        apart[row, :, 0] = np.rint(np.minimum(np.abs(one.astype(np.float64) - other) / scale, 1) * 65535)
    nothing = np.broadcast_to(np.uint16(0), apart.shape)
    return {**difference(Picture(apart), Picture(nothing)), "low": float(low), "high": float(high)}


def difference(one: Picture, other: Picture) -> dict[str, Any]:
    """The mean absolute difference of red, green and blue, over all pixels and in the region where it is largest."""
    width, height = one.size
    cell = max(_SMALLEST_CELL, min(width, height) // _CELLS_ACROSS)
    tops, lefts = np.arange(0, height, cell), np.arange(0, width, cell)
    sums = np.empty((len(tops), len(lefts)), np.int64)
    for row, top in enumerate(tops.tolist()):
        ours, theirs = (each.levels[top : top + cell].astype(np.int32) * (65535 // each.scale) for each in (one, other))
        sums[row] = np.add.reduceat(np.abs(ours - theirs).sum(axis=(0, 2), dtype=np.int64), lefts)
    full_scale = 65535 * max(one.levels.shape[2], other.levels.shape[2])
    areas = np.outer(np.minimum(height - tops, cell), np.minimum(width - lefts, cell))
    regions = _with_neighbours(sums) / _with_neighbours(areas) / full_scale
    row, column = map(int, np.unravel_index(regions.argmax(), regions.shape))
    left, top = column * cell, row * cell
    return {
        "difference": int(sums.sum()) / (width * height) / full_scale,
        "region_difference": float(regions[row, column]),
        "region": (left, top, min(2 * cell, width - left), min(2 * cell, height - top)),
    }


def _with_neighbours(cells: NDArray[Any]) -> NDArray[Any]:
    """Sums of two by two cells. They overlap, so that a fault on the border of two is not halved."""
    if cells.shape[0] > 1:
        cells = cells[:-1] + cells[1:]
    return cells[:, :-1] + cells[:, 1:] if cells.shape[1] > 1 else cells


def preview(data: bytes, longest_side: int) -> bytes:
    picture = decode(data)
    levels = picture.levels if picture.scale == 255 else (picture.levels >> 8).astype(np.uint8)
    image = Image.fromarray(levels if levels.shape[2] == 3 else levels[:, :, 0])
    image.thumbnail((longest_side, longest_side))
    image.save(encoded := io.BytesIO(), "PNG")
    return encoded.getvalue()


def _too_many_pixels() -> Unsupported:
    return Unsupported(f"is larger than the limit of {MAX_PIXELS // 1_000_000} megapixels")


def _decode_with_pillow(data: bytes) -> Picture:
    with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_FORMATS) as image:
        if image.width * image.height > MAX_PIXELS:
            raise _too_many_pixels()
        # Loading alone accepts a PNG that lost its end or has a wrong checksum.
        Image.open(io.BytesIO(data), formats=_FORMATS).verify()
        if image.format == "PNG" and _PNG_END not in data:
            raise Unreadable(_DAMAGED)
        if image.mode == "F":
            values = np.asarray(image)
            return Picture(_from_linear(values)[:, :, None], values)
        if image.mode.startswith("I"):
            values = np.asarray(image)
            return Picture(values.clip(0, 65535).astype(np.uint16)[:, :, None], values)
        levels = np.asarray(image.convert("RGB"))
        return Picture(levels, levels[:, :, 0] if image.mode == "L" and levels.max() <= MAX_LABEL else None)


def _decode_exr(data: bytes) -> Picture:
    headers, values = _exr_parts(data, header_only=True), 0
    for part in headers:
        stored, shown = (math.prod(_window(part, name)[2:]) for name in ("dataWindow", "displayWindow"))
        values += stored * len(part.header["channels"])
        if max(stored, shown) > MAX_PIXELS or values > 4 * MAX_PIXELS:
            raise _too_many_pixels()
        if part.header["type"] not in (OpenEXR.scanlineimage, OpenEXR.tiledimage):
            raise Unsupported("is a deep OpenEXR image, which is not read")
    parts = _exr_parts(data, separate_channels=True)
    channels = {name: part for part in reversed(parts) for name in part.channels}
    if not channels or len(parts) != len(headers):  # a damaged part is left out, with no error
        raise Unreadable(_DAMAGED)
    layers = [name[:-1] for name in channels if name.split(".")[-1] == "R"]
    # The plain layer first, then the one that a renderer calls Combined.
    layers.sort(key=lambda layer: (layer != "", not layer.endswith("Combined."), layer))
    for names in [*([layer + colour for colour in "RGB"] for layer in layers), ["Y"], ["V"], ["Z"]]:
        if all(name in channels for name in names):
            return _from_planes([_in_frame(channels[name], name) for name in names])
    raise Unsupported("is an OpenEXR image with no R, G and B, Y or Z channel")


def _from_planes(planes: list[NDArray[Any]]) -> Picture:
    """Renderers also write depth as a grey that is mostly past white."""
    first, *others = planes
    is_data = not others or (all(np.array_equal(first, other) for other in others) and (first > 1).mean() > 0.5)
    return Picture(np.dstack([_from_linear(plane) for plane in planes]), first if is_data else None)


def _window(part: Any, name: str) -> tuple[int, int, int, int]:
    """Left, top, width and height."""
    left, top, right, bottom = (int(edge) for corner in part.header[name] for edge in corner)
    return left, top, right - left + 1, bottom - top + 1


def _in_frame(part: Any, channel: str) -> NDArray[Any]:
    """The frame is the display window. A renderer may store less, which leaves black, or more, which is not shown."""
    levels = part.channels[channel].pixels
    _require_finite(levels)
    frame_left, frame_top, width, height = _window(part, "displayWindow")
    left, top, _, _ = _window(part, "dataWindow")
    x, y = left - frame_left, top - frame_top
    frame = np.zeros((height, width), levels.dtype)
    place = frame[max(y, 0) :, max(x, 0) :]
    shown = levels[max(-y, 0) :, max(-x, 0) :][: place.shape[0], : place.shape[1]]
    place[: shown.shape[0], : shown.shape[1]] = shown
    return frame


def _exr_parts(data: bytes, **options: bool) -> list[Any]:
    return list(OpenEXR.File(io.BytesIO(data), **options).parts)


def _require_finite(light: NDArray[Any]) -> None:
    if broken := int(light.size - np.isfinite(light).sum()):
        raise Unreadable(f"has pixels that are NaN or infinite ({broken:,})")


def _from_linear(light: NDArray[Any]) -> NDArray[np.uint16]:
    """Linear light, clipped to 0..1 and encoded as sRGB, so that a tolerance means the same as for a PNG."""
    _require_finite(light)
    light = light.astype(np.float32).clip(0, 1)
    encoded = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(encoded * 65535).astype(np.uint16)
