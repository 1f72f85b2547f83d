"""What a final retrieval saw in its folder, kept on the host for its download and for later looks at that folder."""

from __future__ import annotations

import bisect
import itertools
import marshal
import os
from pathlib import Path

from . import files
from .snapshots import Snapshot, size_in

_KEPT = "retrieved.marshal"


def keep(job_folder: Path, root: Path, snapshot: Snapshot) -> None:
    (job_folder / _KEPT).write_bytes(marshal.dumps((str(root), snapshot.files)))


def kept(job_folder: Path) -> tuple[str, dict[str, bytes]]:
    root, known = marshal.loads((job_folder / _KEPT).read_bytes())
    return root, known


class Changed(Exception):
    """A file is not as it was listed."""


class Content:
    """The kept files, end to end in the order of their names."""

    def __init__(self, job_folder: Path) -> None:
        self._root, known = kept(job_folder)
        self._names = sorted(known)
        self._starts = [0, *itertools.accumulate(size_in(known[name]) for name in self._names)]

    def read(self, start: int, most: int) -> bytes:
        content = bytearray()
        for _ in range(1000):  # on a slow share, more files would take longer than the portal waits
            at = start + len(content)
            if len(content) == most or at >= self._starts[-1]:
                break
            index = bisect.bisect_right(self._starts, at) - 1
            content += self._part(index, at - self._starts[index], most - len(content))
        return bytes(content)

    def _part(self, index: int, offset: int, most: int) -> bytes:
        name, size = self._names[index], self._starts[index + 1] - self._starts[index]
        try:
            descriptor, status = files.open_file(os.path.join(self._root, name))
            try:
                part = os.pread(descriptor, min(most, size - offset), offset)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise Changed(f"{files.shown(name)} cannot be read: {files.why(error)}.") from None
        if status.st_size != size or not part:
            raise Changed(f"{files.shown(name)} has changed since it was listed.")
        return part
