"""A release's models give the answers that they gave, and its stored vectors are those of today's keys."""

import base64
import gzip
import json

import numpy as np
import pytest

from mlcore.embeddings.backbones import DINOV2, MOBILENET
from mlcore.embeddings.cache import MemoryCache
from mlcore.embeddings.extraction import embed
from mlcore.images.crops import POSED, VARIATIONS, WHOLE, posed
from mlcore.inference.model import Model
from mlcore.samples import Sample
from webapp.operations.backups import archive

pytestmark = pytest.mark.usefixtures("float32")


@pytest.mark.parametrize("method", ["standard", "fast", "cnn-svm", "finetune"])
def test_a_model_folder_gives_the_same_answers(release, method):
    expected = json.loads((release / "answers.json").read_text())[method]
    photos = [Sample.from_bytes((release / "photos" / name).read_bytes()) for name in expected]
    answers = Model.load(release / "models" / method).predict(photos)
    for answer, before in zip(answers, expected.values(), strict=True):
        assert (answer.label, answer.doubt) == (before["label"], before["doubt"])
        assert before["nearest"] in answer.similar[:2]
        probabilities = {each["label"]: each["confidence"] for each in before["top"]}
        assert answer.probabilities == pytest.approx(probabilities, abs=0.005)


def stored_vectors(backup):
    pages = (json.loads(gzip.decompress(page.read())) for _, page, _ in archive.members(backup, "records/"))
    [page] = [page for page in pages if page["model"] == "photos.embedding"]
    rows = [dict(zip(page["columns"], row, strict=True)) for row in page["rows"]]
    return {
        (row["key"], row["photo_id"]): np.frombuffer(base64.b64decode(row["vector"]), "<f2")
        for row in rows
        if not row["key"].startswith("grabcut")
    }


def test_each_stored_vector_is_what_its_key_computes_today(release, backup):
    stored, today = stored_vectors(backup), MemoryCache()
    photos = [Sample.from_bytes(file.read()) for _, file, _ in archive.members(backup, "files/originals/")]
    photos = [photo for photo in photos if photo.digest in {digest for _, digest in stored}]
    embed(photos, today, backbone=MOBILENET)
    for view in (WHOLE, *VARIATIONS, *(posed(*pose) for pose in POSED)):
        embed(photos, today, backbone=DINOV2, view=view)
    Model.load(release / "models" / "standard").classifier.look_closer(photos, today)
    assert {DINOV2.key, MOBILENET.key, f"{DINOV2.key}/subject"} <= {key for key, _ in stored}
    for (key, digest), vector in stored.items():
        np.testing.assert_allclose(today.get(key, [digest])[digest], vector, 0.01, 0.01, err_msg=key)
