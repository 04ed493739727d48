import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcore.catalogue import METHODS
from mlcore.errors import TrainingError
from mlcore.training import search


@pytest.mark.parametrize("name", METHODS)
@given(seed=st.integers(0, 1000))
def test_a_search_of_any_method_gives_valid_distinct_runs(name, seed):
    for preset in METHODS[name].presets:
        runs = [
            METHODS[name].configure(preset, each) for each in search.random_search(name, preset, {}, 4, seed)
        ]
        assert runs[0] == METHODS[name].configure(preset)
        assert len(set(runs)) == 4


def test_a_search_is_seeded_and_leaves_the_users_settings_alone():
    fixed = {"epochs": 2, "batch_size": 8}
    first, again, other = (search.random_search("cnn-svm", "tuned", fixed, 5, seed) for seed in (0, 0, 1))
    assert first == again != other
    assert all(fixed.items() <= run.items() for run in first)


@pytest.mark.parametrize("name", METHODS)
def test_every_suggested_ablation_is_valid(name):
    for setting, values in search.suggested_values(name).items():
        assert search.ablation(name, "tuned", {}, setting) == [{setting: value} for value in values]


def test_an_ablation_reads_text_and_drops_repeats():
    runs = search.ablation("improved-alexnet", "paper", {"epochs": 1}, "dropout", ["0.1", "0.10", "0.5"])
    assert runs == [{"epochs": 1, "dropout": 0.1}, {"epochs": 1, "dropout": 0.5}]


@pytest.mark.parametrize(
    ("setting", "values", "complaint"),
    [
        ("epochs", [], "Give from 2 to 50"),
        ("epochs", range(1, 60), "Give from 2 to 50"),
        ("epochs", [1, "1"], "all the same"),
        ("pools", [3, 9], "at most 5"),
        ("colour", [1, 2], "no setting “colour”"),
    ],
)
def test_a_bad_ablation_is_refused(setting, values, complaint):
    with pytest.raises(TrainingError, match=complaint):
        search.ablation("improved-alexnet", "tuned", {}, setting, values)


def test_the_web_process_can_import_it():
    check = "import sys, mlcore.training.search; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
