"""What a release's backup holds, read without restoring it."""

import base64
import gzip
import json

from webapp.operations.backups import archive


def cached_results(backup, table="photos.embedding", column="vector"):
    """By key and photo digest."""
    pages = (json.loads(gzip.decompress(page.read())) for _, page, _ in archive.members(backup, "records/"))
    [page] = [page for page in pages if page["model"] == table]
    rows = [dict(zip(page["columns"], row, strict=True)) for row in page["rows"]]
    return {(row["key"], row["photo_id"]): base64.b64decode(row[column]) for row in rows}
