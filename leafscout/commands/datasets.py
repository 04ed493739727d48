import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from mlcore.datasets.reading import Dataset

SPLIT_HEADINGS = {"train": "train", "validation": "validation", "test": "test", None: "no split"}


@click.command()
@click.argument("dataset", type=click.Path(path_type=Path))
@click.option("--encoding", help="Encoding of names and tables that are not Unicode, such as gbk or cp1252.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every photo.")
def inspect(dataset: Path, encoding: str | None, as_json: bool) -> None:
    """Show what an import would make of DATASET, a folder or archive."""
    from leafscout.terminal import progress_bars
    from mlcore.datasets.reading import open_dataset

    with progress_bars() as progress, open_dataset(dataset, encoding, progress) as opened:
        report = describe(opened)
    if as_json:
        click.echo(json.dumps(report))
    else:
        show(report)


def describe(dataset: "Dataset") -> dict[str, Any]:
    from mlcore.datasets.splits import find_leaks

    paths = {entry.sample.digest: entry.path for entry in dataset.photos}
    held_out = any(entry.sample.split in ("validation", "test") for entry in dataset.photos)
    leaks = find_leaks(dataset.samples, dataset.fingerprints) if held_out else []
    return {
        "photos": [
            {
                "path": paths[sample.digest],
                "label": sample.label,
                "split": sample.split,
                "plant": sample.group or None,
                "organ": sample.organ or None,
            }
            for sample in dataset.samples
        ],
        "skipped": [{"path": file.path, "reason": file.reason} for file in dataset.skipped],
        "leaks": [{"path": paths[leak.sample.digest], "twin": paths[leak.twin.digest]} for leak in leaks],
    }


def show(report: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table

    counts = Counter((photo["label"], photo["split"]) for photo in report["photos"])
    totals = Counter(photo["split"] for photo in report["photos"])
    splits = [split for split in SPLIT_HEADINGS if totals[split]]
    table = Table(box=None, show_footer=True, pad_edge=False)
    table.add_column("label", "all", overflow="fold")
    for split in splits:
        table.add_column(SPLIT_HEADINGS[split], f"{totals[split]:,}", justify="right")
    for label in sorted({label for label, _ in counts}, key=str.casefold):
        table.add_row(printable(label), *(f"{counts[label, split]:,}" for split in splits))
    Console(markup=False, emoji=False, highlight=False).print(table)
    if report["skipped"]:
        click.echo(f"\nLeft out: {len(report['skipped']):,}")
    for file in report["skipped"]:
        click.echo(printable(f"  {file['path']}: {file['reason']}"))
    if report["leaks"]:
        click.echo(f"\nLeaks, which are kept out of the score: {len(report['leaks']):,}")
    for leak in report["leaks"]:
        click.echo(printable(f"  {leak['path']}: a near-copy, or the same plant, as {leak['twin']}"))


def printable(text: str) -> str:
    """A file's name must not be able to drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


COMMANDS: list[click.Command] = [inspect]
