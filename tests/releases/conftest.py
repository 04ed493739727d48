import lzma
from pathlib import Path

import pytest

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/backup.tar.xz"))


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """A folder that `record.py` filled. It is never changed."""
    return request.param


@pytest.fixture(scope="module")
def backup(release, tmp_path_factory):
    file = tmp_path_factory.mktemp("release") / "backup.tar"
    file.write_bytes(lzma.decompress((release / "backup.tar.xz").read_bytes()))
    return file
