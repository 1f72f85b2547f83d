"""Files that rows keep in the file storage."""

import hashlib
from collections.abc import Sequence
from typing import Any

from django.core.files.base import ContentFile
from django.db import models, transaction

from common.database import release_connection
from common.errors import Refused
from common.models import Entity


def file_path(row: Entity, name: str) -> str:
    return f"inspections/{row._meta.model_name}/{row.pk}"


def stored(content: bytes) -> dict[str, Any]:
    """The fields of a StoredFile. The file is written by `write`, or else when its row is saved."""
    return {"file": ContentFile(content, name="new"), "sha256": hashlib.sha256(content).hexdigest()}


class StoredFile(models.Model):
    """Bytes in the portal's file storage, which count only while they match their hash."""

    file = models.FileField(max_length=200, upload_to=file_path)
    sha256 = models.CharField(max_length=64)

    class Meta:
        abstract = True

    def write(self) -> None:
        self.file.save("new", self.file.file, save=False)

    def read(self) -> bytes:
        try:
            with self.file.storage.open(self.file.name) as file:
                content = bytes(file.read())
        except FileNotFoundError:
            raise Refused("file_damaged", "A stored file is missing. Restore it from a backup.") from None
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise Refused("file_damaged", "A stored file no longer matches its hash. Restore it from a backup.")
        return content

    def discard(self) -> None:
        """Delete the row, and its file unless another row has it too: a correction shares its original's."""
        storage, name = self.file.storage, self.file.name
        self.delete()
        if name and not type(self)._default_manager.filter(file=name).exists():
            transaction.on_commit(lambda: storage.delete(name), robust=True)


def write_ahead(rows: Sequence[StoredFile]) -> None:
    """Write new rows' files ahead of their transaction. `new_files` removes those whose rows it does not keep."""
    release_connection()
    for row in rows:
        row.write()
