"""Files in S3. A module of its own, since boto3 is slow to import."""

from storages.backends.s3 import S3Storage

from common.files import NotesNewFiles


class Bucket(NotesNewFiles, S3Storage):
    pass
