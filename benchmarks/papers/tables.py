"""The kept results as Markdown tables."""

import json
from pathlib import Path
from typing import Any

from scipy.stats import binomtest

RESULTS = Path(__file__).parents[1] / "results" / "papers"


def print_table(folder: Path) -> None:
    runs = {file.stem: json.loads(file.read_text()) for file in sorted(folder.glob("*.json"))}
    if not runs:
        return
    best = max(runs.values(), key=lambda run: run["scores"]["accuracy"])
    print(f"\n## {folder.parent.name} on {folder.name}\n")
    print(
        "| run | accuracy, % (95% interval) | errors | p against best | F1 | mAP | epochs | steps | CPU s |"
    )
    print("|---" * 9 + "|")
    for name, run in runs.items():
        scores = run["scores"]
        cells = [
            name,
            share(scores),
            f"{len(run['errors'])} of {scores['photos']}",
            f"{paired_p(run, best):.2g}" if run is not best and run["data"] == best["data"] else "",
            f"{scores['macro_f1']:.3f}",
            f"{run['mean_average_precision']:.3f}",
            len(run["validation_accuracy"]),
            run["steps"],
            run["cpu_seconds"],
        ]
        print("| " + " | ".join(map(str, cells)) + " |")
    for name, run in runs.items():
        rows = run.get("studies", {}) | {row["organ"] or "no organ": row for row in run["by_organ"]}
        if rows:
            print(f"\n| {name} | accuracy, % (95% interval) | confidence in the true label |\n|---|---|---|")
            for title, row in rows.items():
                print(f"| {title} | {share(row)} | {row['confidence']:.3f} |")


def share(scores: dict[str, Any]) -> str:
    low, high = scores["accuracy_interval"]
    return f"{100 * scores['accuracy']:.1f} ({100 * low:.1f}–{100 * high:.1f})"


def paired_p(first: dict[str, Any], second: dict[str, Any]) -> float:
    """McNemar's exact test, on the photos that just one of two runs got wrong."""
    ours, theirs = set(first["errors"]), set(second["errors"])
    return binomtest(len(ours - theirs), len(ours ^ theirs)).pvalue if ours != theirs else 1.0
