"""What particular methods do beyond the shared loop."""

from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch
import timm
import torch
from PIL import Image
from sklearn.svm import SVC

from mlcore.catalogue import find_method
from mlcore.embeddings import weights
from mlcore.embeddings.timm_models import weights_file
from mlcore.errors import ModelError, TrainingError
from mlcore.methods import cnn_svm, finetune, fusion, silhouette_svm
from mlcore.methods.loop import svm
from mlcore.methods.loop.checkpoints import weights_of
from mlcore.methods.loop.trainer import Trainer
from mlcore.methods.nets.registry import RegistryNetwork
from mlcore.samples import Sample
from tests.fixtures.shapes import Listener, draw_shape, run_of, shape_samples, spec_of


def test_frozen_parts_stay_bit_identical_and_the_others_learn(tmp_path, monkeypatch):
    changed, fit = [], Trainer.fit

    def watched(trainer, network, *details):
        before = weights_of(network)
        fit(trainer, network, *details)
        after = weights_of(network)
        changed.append({name.split(".")[0] for name in before if not torch.equal(before[name], after[name])})

    monkeypatch.setattr(Trainer, "fit", watched)
    spec = spec_of("hdf-cnn", epochs=3, dense_width=16)
    fusion.fit(run_of(spec, tmp_path, samples=shape_samples(train=2, validation=1)))
    assert changed == [{"stem", "micro", "fusion", "head"}, {"macro", "fusion", "head"}]


def stages_for(tags):
    spec = spec_of("hdf-cnn", "paper")
    with torch.device("meta"):
        network = fusion.METHOD.build(spec, spec.settings)
    samples = [replace(Sample.from_bytes(b"", label), organ=organ) for label, organ in tags]
    return fusion.METHOD.stages(network, spec, samples)


def test_organ_tags_choose_each_stages_photos():
    first, second = stages_for(
        [("a", "leaf"), ("a", "Whole plant"), ("a", ""), ("b", "flower"), ("a", "stem")]
    )
    assert (first.rows, second.rows) == ([0, 2, 3, 4], [1, 2, 3])


@pytest.mark.parametrize("organ", ["", "leaf", "entire"])
def test_without_both_kinds_of_tag_the_stages_see_crops_then_frames(organ):
    first, second = stages_for([("a", organ), ("b", organ)])
    assert first.rows is second.rows is None
    assert [round(224 * zoom) for zoom in first.augmentation.zooms] == [384, 512]
    assert [round(224 * zoom) for zoom in second.augmentation.zooms] == [256]
    settings = find_method("hdf-cnn").configure("paper")
    assert [stage.length(32, settings)[1] for stage in (first, second)] == [20, 10]


def test_trials_stay_within_the_stated_ranges():
    _, *drawn = cnn_svm.trials(find_method("cnn-svm").configure("paper", {"trials": 40}), seed=0)
    assert len(set(drawn)) == 39
    for name, least, most in [
        ("width", 8, 32),
        ("kernel", 3, 5),
        ("dropout", 0.1, 0.5),
        ("learning_rate", 1e-4, 3e-3),
        ("batch_size", 16, 64),
    ]:
        assert (
            least
            <= min(getattr(each, name) for each in drawn)
            < max(getattr(each, name) for each in drawn)
            <= most
        )


def test_the_search_keeps_its_best_trial_and_restores_its_shape(tmp_path):
    heard = Listener()
    spec = spec_of("cnn-svm", width=4, kernel=7, learning_rate=1e-9, trials=2, epochs=4)
    tensors = cnn_svm.fit(run_of(spec, tmp_path, heard)).classifier.tensors()
    width, _, kernel, _ = cnn_svm.restore(spec, tensors).tensors()["stages.0.0.weight"].shape
    assert width >= 8
    assert f"width={width}, kernel={kernel}" in heard.notices[0]


def test_the_last_layer_is_the_linear_svm_that_scikit_learn_finds(tmp_path, monkeypatch):
    monkeypatch.setattr(svm, "PENALTIES", (1,))
    run = run_of(spec_of("silhouette-svm"), tmp_path)
    classifier = silhouette_svm.fit(run).classifier
    outputs = classifier.classify(run.train, run.cache, run.progress)
    logits, features, _windows = map(np.array, zip(*outputs, strict=True))
    features = features - features.mean(0)
    features /= np.sqrt((features**2).sum(1).mean())
    reference = SVC(kernel="linear", C=1).fit(features, [sample.label for sample in run.train])
    assert logits[:, 1] == pytest.approx(reference.decision_function(features), abs=0.01)


def test_the_svm_drops_photos_of_common_labels_first(monkeypatch):
    monkeypatch.setattr(svm, "MOST_PHOTOS", 10)
    targets = torch.tensor([0] * 50 + [1] * 3)
    assert targets[svm.balanced_rows(targets, 0)].bincount().tolist() == [7, 3]


def test_heat_lies_on_the_object_even_after_centring(tmp_path):
    classifier = cnn_svm.fit(run_of(spec_of("cnn-svm", width=4, epochs=3), tmp_path)).classifier
    photo = Image.new("RGB", (128, 128), (200, 200, 200))
    photo.paste(draw_shape("disc", 0), (64, 0))
    heat = classifier.saliency_maps(photo, label=1)["heat"]
    assert heat[:64, 64:].sum() > 0.95 * heat.sum() > 0


@pytest.mark.parametrize(
    "name", ["hf-hub:timm/resnet18", "local-dir:weights", "../resnet18", "timm/resnet18", ""]
)
def test_finetune_takes_only_registry_names(name):
    with pytest.raises(TrainingError, match="setting network"):
        find_method("finetune").configure("tuned", {"network": name})


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"network": "resnet19"}, "no network 'resnet19'"),
        ({"network": "resnet18.unheard"}, "no network"),
        ({"network": "resnet200"}, "no pretrained weights"),
        (
            {"network": "inception_v3", "side": 32, "initialisation": "scratch"},
            "cannot take RGB photos of side 32",
        ),
    ],
)
def test_finetune_says_why_it_cannot_start(changes, complaint):
    with pytest.raises(TrainingError, match=complaint):
        finetune.METHOD.start(spec_of("finetune", **changes))


def test_finetune_starts_from_pretrained_weights_and_restores_without_them(tmp_path, monkeypatch):
    given = timm.create_model("test_vit").state_dict()
    file = tmp_path / "test_vit.r160_in1k.safetensors"
    safetensors.torch.save_file(given, file)
    monkeypatch.setenv("LEAFSCOUT_WEIGHTS", str(tmp_path))
    spec = spec_of("finetune", network="test_vit", side=64, epochs=1, learning_rate=1e-9)
    tensors = finetune.fit(run_of(spec, tmp_path)).classifier.tensors()
    torch.testing.assert_close(tensors["body.blocks.0.mlp.fc1.weight"], given["blocks.0.mlp.fc1.weight"])
    file.unlink()
    assert finetune.restore(spec, tensors).saliency_maps(draw_shape("bar", 0), 0)["heat"].max() == 1


def test_finetune_looks_for_weights_where_timm_says_they_are(monkeypatch):
    name, asked = "vit_base_patch16_clip_quickgelu_224.openai", []
    monkeypatch.setattr(weights, "try_to_load_from_cache", lambda *where: asked.append(where) or "file")
    weights_file(name)
    assert asked == [("timm/vit_base_patch16_clip_224.openai", "model.safetensors")]
    with pytest.raises(ModelError, match="not on the Hugging Face hub"):
        weights_file("vit_huge_patch14_gap_224.in22k_ijepa")


@pytest.mark.parametrize("name", ["tiny_vit_5m_224", "levit_128s"])
@torch.no_grad()
def test_a_network_answers_with_the_attention_biases_that_were_loaded_last(name):
    trained, fresh = (RegistryNetwork(name, 2, 224, pretrained=False).eval() for _ in range(2))
    for key, parameter in trained.train().named_parameters():
        if "attention_biases" in key or not parameter.any():
            parameter.normal_()
    pixels = 255 * torch.rand(1, 3, 224, 224)
    fresh(pixels)
    fresh.load_state_dict(trained.state_dict())
    assert torch.equal(fresh(pixels), trained.eval()(pixels))
