"""Files in the data folder."""

import os
from typing import Any

from django.core.files.storage import FileSystemStorage

from common.files import NotesNewFiles
from common.full_disk import DiskFull, has_room, is_disk_full


class Folder(NotesNewFiles, FileSystemStorage):
    def _save(self, name: str, content: Any) -> str:
        try:
            os.makedirs(self.location, 0o700, exist_ok=True)
            if not has_room(str(self.location), content.size):
                raise DiskFull
            return str(super()._save(name, content))  # type: ignore[misc]
        except OSError as error:
            if not is_disk_full(error):
                raise
            self.delete(name)  # a quota, or another writer, cut it short
            raise DiskFull from error
