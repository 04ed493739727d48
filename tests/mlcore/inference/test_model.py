import hashlib
import json
import shutil

import numpy as np
import onnx
import onnxruntime
import pytest
import safetensors.torch
import torch
from PIL import Image

from mlcore.errors import ModelError
from mlcore.inference.model import Model
from mlcore.inference.model_card import CARD_FILE, KNOWN_FILE, MODEL_FILES, WEIGHTS_FILE
from mlcore.inference.onnx_export import export_onnx
from mlcore.progress import SILENT
from tests.fixtures.heads import LABELS, VECTORS, from_afar, head_folder, leaf_image, leaves, sample_of

each_method = pytest.mark.parametrize("method", ["standard", "fast"])
NOISE = Image.fromarray(np.random.default_rng(0).integers(256, size=(90, 120, 3), dtype=np.uint8))


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(head_folder("fast"), tmp_path / "model")


def edit_card(folder, **changes):
    (folder / CARD_FILE).write_text(json.dumps(json.loads((folder / CARD_FILE).read_text()) | changes))


@each_method
def test_a_photo_of_no_plant_is_unfamiliar_and_a_leaf_finds_its_like(method):
    model = Model.load(head_folder(method))
    noise, blank, leaf = model.predict(
        [sample_of(NOISE), sample_of(Image.new("RGB", (1, 1))), leaves([0])[2]], VECTORS
    )
    assert (noise.doubt, blank.doubt, leaf.doubt) == ("unfamiliar", "unfamiliar", None)
    assert leaf.similar[0] == leaves([0])[2].digest


def test_a_distant_leaf_is_looked_at_closer():
    model = Model.load(head_folder("standard"))
    photos = [sample_of(from_afar(leaf_image(label, 11))) for label in LABELS]
    first = model.compare(dict(zip(LABELS, model.classifier.read(photos, VECTORS, SILENT), strict=True)))
    second = model.compare(model.classifier.look_closer(photos, VECTORS))
    assert all(
        near.ood_score < far.ood_score for far, near in zip(first.values(), second.values(), strict=True)
    )
    assert [answer.label for answer in model.predict(photos, VECTORS)] == list(LABELS)


@each_method
def test_heat_lies_on_the_diseased_leaf(method):
    pair = Image.new("RGB", (448, 224))
    pair.paste(leaf_image("healthy", 11))
    pair.paste(leaf_image("rust", 11), (224, 0))
    heat = Model.load(head_folder(method)).classifier.attend(pair, LABELS.index("rust"))["heat"]
    left, right = np.hsplit(heat, 2)
    assert (heat.min(), heat.max()) == (0, 1)
    assert right.sum() > 1.5 * left.sum()


@each_method
def test_the_onnx_file_agrees_with_predict(method, tmp_path):
    model = Model.load(head_folder(method))
    export_onnx(model, tmp_path / "model.onnx")
    assert [file.name for file in tmp_path.iterdir()] == ["model.onnx"]
    onnx.checker.check_model(tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    assert json.loads(session.get_modelmeta().custom_metadata_map["labels"]) == list(LABELS)
    distant = from_afar(leaf_image("rust", 11))
    for image in [leaf_image("healthy", 12), leaf_image("rust", 12), distant, NOISE]:
        label, confidence, sure, probabilities = session.run(None, {"photo": np.asarray(image)})
        expected = model.predict([sample_of(image)], VECTORS)[0]
        assert label == expected.label
        # The distant leaf lies so near the limit of familiarity that rounding decides.
        assert sure == expected.sure or image is distant
        assert confidence == probabilities.max()
        assert probabilities == pytest.approx(list(expected.probabilities.values()), abs=0.05)


@pytest.mark.parametrize("name", MODEL_FILES)
@pytest.mark.parametrize("damage", ["missing", "cut short", "changed"])
def test_a_damaged_file_is_named(folder, name, damage):
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if damage != "missing":
        (folder / name).write_bytes(content[:-9] if damage == "cut short" else content[:-9] + b"\xff" * 9)
    with pytest.raises(ModelError, match=name):
        Model.load(folder)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 2, "labels": None}, "newer Leafscout"),
        ({"format_version": None}, "no format version"),
        ({"method": "os.system"}, "no method"),
        ({"method": "standard"}, "do not fit"),
        ({"settings": {"depth": 3}}, "no setting"),
        ({"labels": ["a", "b"]}, "do not fit"),
        ({"labels": ["a", "a", "b"]}, "distinct"),
        ({"angles": {"rust": 90}}, "angle"),
        ({"embedding_key": "another"}, "cannot compute"),
        ({"thresholds": {"temperature": 0, "confidence": 0.9, "distances": [1, 1]}}, "temperature"),
        ({"thresholds": {"temperature": 1, "confidence": 0.9, "distances": [1]}}, "do not fit"),
    ],
)
def test_a_card_that_cannot_be_followed_is_refused(folder, changes, cause):
    edit_card(folder, **changes)
    with pytest.raises(ModelError, match=cause):
        Model.load(folder)


@pytest.mark.parametrize(
    ("name", "key", "change"),
    [
        (WEIGHTS_FILE, "bias", lambda bias: bias * torch.nan),
        (WEIGHTS_FILE, "spread", lambda spread: spread * 0),
        (KNOWN_FILE, "digests", lambda digests: digests[:15]),
        (KNOWN_FILE, "features", lambda features: features[:, :-1].contiguous()),
    ],
)
def test_unsound_tensors_are_refused_even_with_the_right_checksum(folder, name, key, change):
    tensors = safetensors.torch.load((folder / name).read_bytes())
    safetensors.torch.save_file(tensors | {key: change(tensors[key])}, folder / name)
    edit_card(
        folder,
        checksums={
            file: hashlib.sha256((folder / file).read_bytes()).hexdigest() for file in MODEL_FILES[1:]
        },
    )
    with pytest.raises(ModelError, match="damaged"):
        Model.load(folder).predict(leaves([0]), VECTORS)
