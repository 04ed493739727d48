"""The machine's GPUs, found without loading CUDA into this process."""

import os
import shutil
import subprocess


def usable_gpus() -> list[str]:
    """A value of CUDA_VISIBLE_DEVICES for each card that may be used."""
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [card for card in chosen.split(",") if card and card != "-1"]
    if not (program := shutil.which("nvidia-smi")):
        return []
    listed = subprocess.run(
        [program, "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True
    )
    return listed.stdout.split() if listed.returncode == 0 else []
