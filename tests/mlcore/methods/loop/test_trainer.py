from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

from mlcore.errors import TrainingError
from mlcore.methods import succulent
from mlcore.methods.loop import checkpoints, memory, pixels
from mlcore.methods.loop.method import NetworkMethod
from mlcore.methods.nets.base import Network, dense_head
from mlcore.samples import Sample
from tests.fixtures.shapes import Listener, run_of, shape_samples, spec_of


class Tiny(NetworkMethod):
    def build(self, spec, settings):
        stage = nn.Sequential(nn.Conv2d(3, 4, 3, stride=2), nn.BatchNorm2d(4), nn.ReLU())
        return Network(16, [stage], dense_head(4 * 7 * 7, [8], len(spec.labels), dropout=0.2))


class Crash(Exception):
    pass


class Crashing(Listener):
    def record(self, step, **values):
        if step >= 10:
            raise Crash


def fit(workspace, progress=None, seed=0, samples=None, **changes):
    spec = spec_of("succulent-m1", **{"epochs": 5, "batch_size": 4} | changes)
    return Tiny().fit(run_of(spec, workspace, progress, samples, seed))


def same(first, second):
    theirs = second.classifier.tensors()
    return all(torch.equal(tensor, theirs[name]) for name, tensor in first.classifier.tensors().items())


def test_the_seed_fixes_the_weights(tmp_path):
    first = fit(tmp_path / "a")
    assert same(first, fit(tmp_path / "b"))
    assert not same(first, fit(tmp_path / "a", seed=1))


@pytest.mark.parametrize("optimizer", ["sgd", "adam", "adamw", "scaled-adamw", "rmsprop"])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch, optimizer):
    monkeypatch.setattr(checkpoints.Checkpoint, "due", True)
    with pytest.raises(Crash):
        fit(tmp_path / "broken", Crashing(), optimizer=optimizer)
    resumed, unbroken = Listener(), Listener()
    assert same(
        fit(tmp_path / "broken", resumed, optimizer=optimizer),
        fit(tmp_path / "whole", unbroken, optimizer=optimizer),
    )
    assert resumed.curve("validation_loss") == {n: unbroken.curve("validation_loss")[n] for n in (12, 16, 20)}
    assert resumed.notices == ["Resumed from a checkpoint at step 9."]
    assert {file.suffix for file in (tmp_path / "broken").iterdir()} == {".safetensors"}


def test_a_checkpoint_serves_only_its_own_run_and_only_while_sound(tmp_path):
    fit(tmp_path)
    (checkpoint,) = tmp_path.iterdir()
    again, other, spoilt = Listener(), Listener(), Listener()
    fit(tmp_path, again)
    fit(tmp_path, other, learning_rate=0.01)
    checkpoint.write_bytes(checkpoint.read_bytes()[:200])
    fit(tmp_path, spoilt)
    assert [len(each.curve("validation_loss")) for each in (again, other, spoilt)] == [0, 5, 5]


def test_the_best_epoch_is_kept_and_patience_ends_the_run(tmp_path):
    # Validation photos with swapped labels grow worse with every epoch.
    swapped = {"bar": "disc", "disc": "bar"}
    samples = [
        each if each.split == "train" else Sample(each.digest, each.open, swapped[each.label], each.split)
        for each in shape_samples()
    ]
    heard = Listener()
    fitted = fit(tmp_path, heard, samples=samples, epochs=50, patience=3, schedule="constant")
    losses = list(heard.curve("validation_loss").values())
    logits = torch.tensor(np.array([row for _, row in fitted.held_out]))
    assert len(losses) == 4
    assert nn.functional.cross_entropy(logits, torch.tensor([1, 1, 0, 0])) == pytest.approx(
        losses[0], abs=0.02
    )
    assert losses[-1] > losses[0] + 0.1


@pytest.mark.parametrize(
    ("changes", "recorded"),
    [
        ({}, [10, 20]),
        ({"max_steps": 13}, [10, 13]),
        ({"epochs": 1}, [4]),
        ({"epochs": 1, "views": 3}, [10, 12]),
    ],
)
def test_curves_have_a_point_every_ten_steps_until_the_limit(tmp_path, changes, recorded):
    heard = Listener()
    fit(tmp_path, heard, **changes)
    assert list(heard.curve("loss")) == list(heard.curve("accuracy")) == recorded
    assert max(heard.curve("validation_accuracy")) == recorded[-1]


def test_after_one_step_batch_norm_already_knows_its_photos(tmp_path):
    heard, still = Listener(), {"augmentation": "none", "learning_rate": 1e-9, "initialisation": "he"}
    fitted = fit(tmp_path, heard, epochs=1, batch_size=16, **still)
    network = fitted.classifier.network
    photos = pixels.load_photos(
        run_of(spec_of("succulent-m1"), tmp_path), fitted.learnt, pixels.Preparation(16)
    )
    maps = network.stages[0][:2](network.normalise(next(photos.in_order())[0]))
    assert maps.mean((0, 2, 3)).tolist() == pytest.approx([0] * 4, abs=0.05)
    assert maps.std((0, 2, 3)).tolist() == pytest.approx([1] * 4, abs=0.05)


def test_divergence_names_its_cause(tmp_path):
    spec = spec_of("succulent-m2", optimizer="rmsprop", learning_rate=1, batch_size=4)
    with pytest.raises(TrainingError, match=r"diverged.*learning_rate"):
        succulent.fit(run_of(spec, tmp_path))


def test_a_failed_allocation_names_its_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(Network, "loss", lambda *_: torch.empty(2**58))
    with pytest.raises(TrainingError, match=r"out of memory.*batch_size"):
        fit(tmp_path)


def test_a_step_too_large_for_memory_is_refused_before_it_runs(monkeypatch):
    network = Tiny().build(spec_of("succulent-m1"), None)
    monkeypatch.setattr(memory.devices, "device", lambda: torch.device("cpu"))
    memory.check_memory(network, 32)
    with pytest.raises(TrainingError, match=r"needs .* GB of memory"):
        memory.check_memory(network, 10**11)


def test_photos_beyond_memory_are_mapped_from_a_file_with_the_same_result(tmp_path, monkeypatch):
    in_memory = fit(tmp_path / "a")
    monkeypatch.setattr(pixels, "MEMORY_SHARE", 0)
    assert isinstance(pixels.allocate((2, 4, 4, 3), SimpleNamespace(workspace=tmp_path)), np.memmap)
    assert same(in_memory, fit(tmp_path / "b"))


def test_an_unreadable_photo_is_left_out_with_a_notice(tmp_path):
    broken = Sample.from_bytes(b"not a photo")
    heard = Listener()
    fitted = fit(
        tmp_path, heard, samples=[Sample(broken.digest, broken.open, "bar", "train"), *shape_samples()]
    )
    assert len(fitted.learnt) == 16
    assert heard.notices == ["Photos left out because they cannot be read: 1."]
