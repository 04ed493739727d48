"""M1 against M2: python -m benchmarks.papers.succulent DATASET"""

from benchmarks.papers.runner import Experiment, Paper

PAPER = Paper(
    "succulent",
    "species",
    [
        Experiment(f"{network}-{preset}", f"succulent-{network}", preset, main=True)
        for preset in ("paper", "tuned")
        for network in ("m1", "m2")
    ],
)

if __name__ == "__main__":
    PAPER.command()()
