"""HDF-CNN against single networks and twin fusions: python -m benchmarks.papers.hdf_cnn DATASET"""

from benchmarks.papers.runner import Experiment, Paper

# The baselines get the epochs, batches and optimiser of hdf-cnn.
SCRATCH = {
    "initialisation": "scratch",
    "epochs": 30,
    "batch_size": 16,
    "optimizer": "scaled-adamw",
    "learning_rate": 2e-3,
}
PAPER = Paper(
    "hdf-cnn",
    "species",
    [
        Experiment("tuned", "hdf-cnn", main=True),
        Experiment("densenet121", "finetune", changes=SCRATCH | {"network": "densenet121"}, main=True),
        Experiment("paper", "hdf-cnn", "paper"),
        Experiment("no-augmentation", "hdf-cnn", changes={"augmentation": "none"}),
        Experiment("one-stage", "hdf-cnn", changes={"second_stage": 0}),
        Experiment("twin-alexnet", "twin-alexnet"),
        Experiment("twin-densenet", "twin-densenet"),
        Experiment("alexnet", "alexnet", changes={"epochs": 30}),
        Experiment("vgg16", "finetune", changes=SCRATCH | {"network": "vgg16"}),
        Experiment("resnet50", "finetune", changes=SCRATCH | {"network": "resnet50"}),
    ],
)

if __name__ == "__main__":
    PAPER.command()()
