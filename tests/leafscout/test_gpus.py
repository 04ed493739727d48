import pytest

from leafscout.serving import workers


@pytest.mark.parametrize(
    ("visible", "expected"), [(None, ["GPU-a", "GPU-b"]), ("2,0,1", ["2", "0", "1"]), ("", [None])]
)
def test_serve_runs_a_train_worker_on_each_card(tmp_path, monkeypatch, visible, expected):
    (program := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-a; echo GPU-b")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    trainers = [child for child in workers() if "train" in child.command]
    assert [child.environment.get("CUDA_VISIBLE_DEVICES") for child in trainers] == expected
    assert len({child.command[-1] for child in trainers}) == len(expected)
