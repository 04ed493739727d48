import importlib
import json

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw

from benchmarks.papers import board, succulent
from benchmarks.papers.tables import paired_p
from mlcore.evaluation.studies.robustness import as_sample
from mlcore.synthetic import write_dataset


@pytest.mark.parametrize("name", ["succulent", "e_capsnet", "cnn_svm", "improved_alexnet", "hdf_cnn"])
def test_every_experiment_has_valid_settings_that_the_budget_scales(name):
    for experiment in importlib.import_module(f"benchmarks.papers.{name}").PAPER.experiments:
        assert experiment.recipe("species", budget=1e-4).settings["epochs"] == 1


def test_a_finished_run_is_kept_and_skipped(tmp_path):
    leaves = write_dataset(tmp_path / "leaves", per_label=5, side=64)
    arguments = [str(leaves), "--only", "m2-tuned", "--budget", "0.01", "--results", str(tmp_path)]
    first, second = (CliRunner().invoke(succulent.PAPER.command(), arguments) for _ in range(2))
    (file,) = (tmp_path / "succulent" / "leaves").iterdir()
    assert json.loads(file.read_text())["settings"]["epochs"] == 1
    assert "| m2-tuned@0.01 |" in first.stdout == second.stdout
    assert first.stderr
    assert not second.stderr


def test_mcnemars_test_counts_only_disagreements():
    assert paired_p({"errors": [0, 1, 2, 3, 4, 9]}, {"errors": [9]}) == pytest.approx(2 / 32)


def test_a_leaf_on_the_board_points_where_its_label_says():
    scan = Image.new("RGB", (100, 200), "white")
    ImageDraw.Draw(scan).rectangle((40, 20, 60, 180), (0, 150, 0))
    ImageDraw.Draw(scan).rectangle((40, 20, 60, 60), (255, 0, 0))
    for picture, label in board.lay_out([board.cut_out(as_sample(scan, ""))], 20, seed=0):
        red, green, blue = np.asarray(picture).transpose(2, 0, 1)
        tip, base = (np.argwhere((each > 120) & (blue < 60)).mean(0) for each in (red, green))
        clockwise = np.degrees(np.arctan2(tip[1] - base[1], base[0] - tip[0]))
        assert abs((clockwise - board.ANGLES[label] + 180) % 360 - 180) < 45
