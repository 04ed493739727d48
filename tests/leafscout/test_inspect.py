import json

from click.testing import CliRunner

from leafscout.commands.datasets import inspect
from tests.fixtures.archives import photos_at, write_folder


def dataset(folder):
    files = photos_at("train/[red]rust/1.jpg", "train/ok/1.jpg", "val/ok/1.jpg")
    return str(
        write_folder(
            folder, files | {"test/ok/twin.jpg": files["train/ok/1.jpg"] + b"\0", "\x1b[2J.jpg": b""}
        )
    )


def test_json(tmp_path):
    report = json.loads(CliRunner().invoke(inspect, [dataset(tmp_path), "--json"]).stdout)
    assert [(photo["path"], photo["label"], photo["split"]) for photo in report["photos"]] == [
        ("test/ok/twin.jpg", "ok", "test"),
        ("train/[red]rust/1.jpg", "[red]rust", "train"),
        ("train/ok/1.jpg", "ok", "train"),
        ("val/ok/1.jpg", "ok", "validation"),
    ]
    assert [file["path"] for file in report["skipped"]] == ["\x1b[2J.jpg"]
    assert report["leaks"] == [{"path": "test/ok/twin.jpg", "twin": "train/ok/1.jpg"}]


def test_summary_shows_names_as_text(tmp_path):
    output = CliRunner().invoke(inspect, [dataset(tmp_path)], color=True).stdout
    assert ["1", "0", "0", "[red]rust"] in [line.split() for line in output.splitlines()]
    assert "Left out: 1" in output and "test/ok/twin.jpg" in output and "\x1b" not in output
