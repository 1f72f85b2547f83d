"""A file that is stored in parts, read by a confined process as if it were whole. No copy of it is made."""

import bisect
import io
import itertools
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from acceptance.criteria import confined
from remote.steps import Attachment


class Lost(Exception):
    """The store no longer has a part of this file as it was."""

    def __init__(self, file: int) -> None:
        super().__init__()
        self.file = file


class Supplier(ThreadPoolExecutor):
    """The caller's side. It reads and checks each file's next part while the other process works on the last."""

    def __init__(self, *files: Sequence[Attachment]) -> None:
        super().__init__(len(files))
        self._files = files
        self._ahead: dict[int, tuple[int, Future[bytes]]] = {}

    def __call__(self, file: int, number: int) -> bytes:
        parts, (ready, reading) = self._files[file], self._ahead.pop(file, (-1, None))
        try:
            content = reading.result() if reading and ready == number else parts[number].read()
        except OSError:
            raise Lost(file) from None
        if number + 1 < len(parts):
            self._ahead[file] = (number + 1, self.submit(parts[number + 1].read))
        return content


class Supplied(io.RawIOBase):
    """The confined side. It holds one part at a time."""

    def __init__(self, file: int, sizes: Sequence[int]) -> None:
        self._file, self._starts = file, [0, *itertools.accumulate(sizes)]
        self._buffer, self._held, self._position = memoryview(bytearray(max(sizes, default=0))), -1, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (position := offset + (0, self._position, self._starts[-1])[whence]) < 0:
            raise OSError("a place before the file's start")
        self._position = position
        return position

    def readinto(self, target: Any) -> int:
        if self._position >= self._starts[-1]:
            return 0
        number = bisect.bisect_right(self._starts, self._position) - 1
        part = self._buffer[: self._starts[number + 1] - self._starts[number]]
        if number != self._held:
            confined.fetch_into(part, self._file, number)
            self._held = number
        content = part[self._position - self._starts[number] :][: len(target)]
        target[: len(content)] = content
        self._position += len(content)
        return len(content)
