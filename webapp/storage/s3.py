"""Files in an S3 bucket, for machines that share no disk."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from mlcore.limits import MB
from webapp.server.outages import StorageDown

ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3")
REQUIRED_CHECKSUMS_ONLY = Config(
    request_checksum_calculation="when_required", response_checksum_validation="when_required"
)
"""Several S3 servers other than Amazon's refuse boto3's optional checksums, or store them as content."""


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        if isinstance(error, ClientError) and error.response["Error"]["Code"] in ("404", "NoSuchKey"):
            raise FileNotFoundError(str(error)) from error
        raise StorageDown(f"S3: {error}") from error


class BucketStorage(S3Storage):
    """Raises FileNotFoundError as local storage does, and StorageDown for every other fault."""

    client_config = Config(connect_timeout=5, read_timeout=60, retries={"mode": "standard"})
    transfer_config = TransferConfig(use_threads=False)
    max_memory_size = 16 * MB

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        if self.endpoint_url or any(map(os.environ.get, ENDPOINT_VARIABLES)):
            self.client_config = self.client_config.merge(REQUIRED_CHECKSUMS_ONLY)

    @_plain_errors()
    def _open(self, name: str, mode: str = "rb") -> File:
        file = super()._open(name, mode)
        file.seek(0)  # Downloads it now, so that a fault is not met halfway through decoding.
        return file

    _save = _plain_errors()(S3Storage._save)
    delete = _plain_errors()(S3Storage.delete)
    exists = _plain_errors()(S3Storage.exists)
    listdir = _plain_errors()(S3Storage.listdir)

    @_plain_errors()
    def get_modified_time(self, name: str) -> datetime:
        return super().get_modified_time(name)
