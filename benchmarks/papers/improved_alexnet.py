"""From plain AlexNet to the improved one: python -m benchmarks.papers.improved_alexnet DATASET"""

from benchmarks.papers.runner import Experiment, Paper

ABLATIONS = {
    "pools": (3, 4),
    "dense_layers": (1, 3),
    "dropout": (0.2, 0.3, 0.4, 0.5),
    "activation": ("relu",),
    "remove_background": (False,),
}
PAPER = Paper(
    "improved-alexnet",
    "disease",
    [
        Experiment("improved-paper", "improved-alexnet", "paper", main=True),
        Experiment("plain-paper", "alexnet", "paper", main=True),
        Experiment("improved-tuned", "improved-alexnet", main=True),
        *(
            Experiment(f"{setting}-{value}".lower(), "improved-alexnet", "paper", {setting: value})
            for setting, values in ABLATIONS.items()
            for value in values
        ),
    ],
)

if __name__ == "__main__":
    PAPER.command()()
