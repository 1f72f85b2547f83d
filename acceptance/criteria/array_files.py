"""Reads the arrays in a host's .npy, .npz, safetensors or Parquet file, a block at a time. It only runs confined."""

import json
import math
import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

BLOCK = 2**16  # elements, so that all the work on them stays in the processor's cache
MAX_ARRAYS = 100_000
MAX_UNPACKED = 8 * 2**30
_MAX_HEADER = 100_000_000  # as safetensors' own reader
_LFS = b"version https://git-lfs"
_PICKLED = "is pickled, and a pickle is never loaded. Save plain arrays, with numpy.save or safetensors"
_TENSOR_TYPES: dict[str, Any] = {
    "BOOL": "?",
    "BF16": ml_dtypes.bfloat16,
    "F8_E4M3": ml_dtypes.float8_e4m3fn,
    "F8_E5M2": ml_dtypes.float8_e5m2,
    "C64": "<c8",
    **{f"F{bits}": f"<f{bits // 8}" for bits in (16, 32, 64)},
    **{f"{kind}{bits}": f"<{kind.lower()}{bits // 8}" for kind in "IU" for bits in (8, 16, 32, 64)},
}

Blocks = Iterator[NDArray[Any]]


class Damaged(Exception):
    """The file is not whole. The message follows its name."""


class Unsupported(Damaged):
    """The file may be sound, but it is past a limit or of a kind that is not read."""


@dataclass(frozen=True)
class Array:
    shape: tuple[int, ...]
    dtype: str  # NumPy's name, or `text` for all that is only ever equal or not
    read: Callable[[], Blocks]  # the elements, row by row, in blocks of any length
    label: bool = False  # it stands beside the data, as an id beside its embedding
    table: tuple[int, int] | None = None  # the rows and columns of the table of numbers that it is a column of

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def blocks(self) -> Blocks:
        """BLOCK elements at a time, so that two arrays keep in step whatever their formats."""
        left, count = np.empty(0), 0
        for read in self.read() if self.size else ():
            block = np.concatenate([left, read]) if len(left) else read
            whole = len(block) - len(block) % BLOCK
            yield from (block[start : start + BLOCK] for start in range(0, whole, BLOCK))
            left, count = block[whole:], count + len(read)
        if count != self.size:
            raise Damaged(f"is cut short: it holds {count:,} of an array's {self.size:,} values")
        if len(left):
            yield left


Arrays = dict[str, Callable[[], Array]]  # by name; one that the criterion does not name is never opened


def arrays_in(file: IO[bytes], stack: ExitStack) -> Arrays:
    """By the file's content, whatever its name. The one array of a .npy file has no name."""
    start, size = file.read(32), file.seek(0, os.SEEK_END)
    file.seek(0)
    if not start:
        raise Damaged("is empty (0 bytes)")
    if start.startswith(np.lib.format.MAGIC_PREFIX):
        found: Arrays = {"": partial(_npy, lambda: nullcontext(file), size)}
    elif start.startswith(b"PK") and start[2:4] in (b"\3\4", b"\5\6"):
        found = _npz(file, stack)
    elif start.startswith(b"PAR1"):
        os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"  # its own pool reserves a third of the memory limit
        from acceptance.criteria.parquet_files import columns_in  # pyarrow is large

        copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(file, copy)  # each column is spread over all its parts
        found = columns_in(copy)
    elif start[8:9] == b"{" and int.from_bytes(start[:8], "little") <= _MAX_HEADER:
        found = _safetensors(file, size)
    elif start[0] == 0x80 and start[1:2] in b"\2\3\4\5":
        raise Unsupported(_PICKLED)
    elif start.startswith(_LFS):
        raise Damaged("is a Git LFS pointer, not the file that it stands for")
    else:
        raise Damaged("is not a .npy, .npz, safetensors or Parquet file, or its start is damaged")
    if len(found) > MAX_ARRAYS:
        raise Unsupported(f"holds more than the limit of {MAX_ARRAYS:,} arrays")
    return found


def _npy(opened: Callable[[], AbstractContextManager[IO[bytes]]], size: int) -> Array:
    with opened() as file:
        try:
            first = np.lib.format.read_magic(file) == (1, 0)
            header = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
            shape, by_column, dtype = header(file)
        except ValueError:
            raise Damaged("is cut short or damaged in its header") from None
        start = file.tell()
    if dtype.hasobject:
        raise Unsupported(_PICKLED)
    if dtype.kind == "V":
        raise Unsupported(
            f"holds records or raw bytes ({dtype.str}). Save each field apart, and bfloat16 as safetensors"
        )
    needed = math.prod(shape) * dtype.itemsize
    if min(shape, default=0) < 0 or size - start < needed:
        raise Damaged(f"is cut short: it holds {size - start:,} of an array's {needed:,} bytes")
    if size - start > needed:
        raise Unsupported(f"has {size - start - needed:,} more bytes after its array. Save one array to a .npy file")

    def read() -> Blocks:
        with opened() as file:
            file.seek(start)
            blocks = _by_row(file, dtype, shape) if by_column else _in_order(file, dtype, math.prod(shape))
            yield from (block.astype(str) if dtype.kind in "mM" else block for block in blocks)

    text = dtype.kind not in "biufc"
    return Array(shape, "text" if text else dtype.name, read, label=text)


def _in_order(file: IO[bytes], dtype: np.dtype[Any], count: int) -> Blocks:
    step = max(1, min(BLOCK, 16 * BLOCK // max(1, dtype.itemsize)))
    for start in range(0, count, step):
        yield np.frombuffer(file.read(min(step, count - start) * dtype.itemsize), dtype)


def _by_row(file: IO[bytes], dtype: np.dtype[Any], shape: tuple[int, ...]) -> Blocks:
    """An array that is stored by column, as pandas' and transposed ones are. Each map is let go with its pages."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        for start in range(0, math.prod(shape), 64 * BLOCK):
            yield np.asarray(np.memmap(copy, dtype, "r", shape=shape, order="F").flat[start : start + 64 * BLOCK])


def _npz(file: IO[bytes], stack: ExitStack) -> Arrays:
    try:
        archive = stack.enter_context(zipfile.ZipFile(file))
    except zipfile.BadZipFile:
        raise Damaged("is cut short or damaged: the list at the end of its archive is missing") from None
    members = [member for member in archive.infolist() if not member.is_dir()]
    if any(member.filename.endswith(".pkl") for member in members):  # as torch.save writes it
        raise Unsupported(_PICKLED)
    if other := next((member.filename for member in members if not member.filename.endswith(".npy")), None):
        raise Unsupported(f"is an archive that holds {other[:100]}, which is not a .npy file")
    if sum(member.file_size for member in members) > MAX_UNPACKED:
        raise Unsupported(f"unpacks to more than the limit of {MAX_UNPACKED >> 30} GiB")
    found: Arrays = {one.filename[:-4]: partial(_npy, partial(archive.open, one), one.file_size) for one in members}
    if len(found) != len(members):
        raise Damaged("holds two arrays of one name")
    return found


def _safetensors(file: IO[bytes], size: int) -> Arrays:
    start = 8 + int.from_bytes(file.read(8), "little")
    if start > size:
        raise Damaged("is cut short in its header")
    tensors = {name: one for name, one in json.loads(file.read(start - 8)).items() if name != "__metadata__"}
    end = 0
    for first, last in sorted(tensor["data_offsets"] for tensor in tensors.values()):
        if not end == first <= last:
            raise Damaged("is damaged: its tensors overlap or leave a gap")
        end = last
    if size - start != end:
        fault = "is cut short" if size - start < end else "is damaged"
        raise Damaged(f"{fault}: it holds {size - start:,} bytes for its tensors' {end:,}")
    in_order = sorted(tensors, key=lambda name: tensors[name]["data_offsets"])
    return {name: partial(_tensor, file, start, tensors[name]) for name in in_order}


def _tensor(file: IO[bytes], start: int, tensor: dict[str, Any]) -> Array:
    if tensor["dtype"] not in _TENSOR_TYPES:
        raise Unsupported(f"holds a tensor of the type {str(tensor['dtype'])[:40]}, which is not read")
    dtype, (first, last) = np.dtype(_TENSOR_TYPES[tensor["dtype"]]), tensor["data_offsets"]
    array = Array(tuple(tensor["shape"]), dtype.name, lambda: iter(()))
    if any(type(size) is not int or size < 0 for size in array.shape) or array.size * dtype.itemsize != last - first:
        raise Damaged("is damaged: a tensor's shape does not fit its bytes")

    def read() -> Blocks:
        file.seek(start + first)
        for block in _in_order(file, dtype, array.size):
            yield block.astype(np.float32) if tensor["dtype"].startswith(("BF", "F8")) else block

    return replace(array, read=read)
