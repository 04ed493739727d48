"""E-CapsNet, its routing variants and its baselines: python -m benchmarks.papers.e_capsnet DATASET"""

from benchmarks.papers.runner import Experiment, Paper

# Nine runs of the full network would take most of a CPU-hour.
SHORT = {"epochs": 6, "first_width": 16, "second_width": 32, "third_width": 32}
SCRATCH = {"initialisation": "scratch", "epochs": 30}
PAPER = Paper(
    "e-capsnet",
    "species",
    [
        Experiment("tuned", "e-capsnet", main=True),
        *(
            Experiment(
                f"short-{routing}-{seed}", "e-capsnet", "tuned", SHORT | {"routing": routing}, seed, True
            )
            for seed in range(3)
            for routing in ("plain", "adam", "adam-sigmoid")
        ),
        Experiment("short-one-round", "e-capsnet", changes=SHORT | {"rounds": 1}),
        Experiment("short-rate-1", "e-capsnet", changes=SHORT | {"routing_rate": 1}),
        Experiment("short-literal-squash", "e-capsnet", changes=SHORT | {"literal_squash": True}),
        Experiment("paper", "e-capsnet", "paper"),
        Experiment("capsnet", "capsnet"),
        Experiment("alexnet", "alexnet", changes={"epochs": 30}),
        Experiment("inception-v3", "finetune", changes=SCRATCH | {"network": "inception_v3", "side": 147}),
    ],
)

if __name__ == "__main__":
    PAPER.command()()
