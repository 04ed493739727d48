"""Where pretrained weights come from."""

import os
from pathlib import Path

import safetensors.torch
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache

from mlcore.errors import ModelError
from mlcore.i18n import gettext as _

VARIABLE = "LEAFSCOUT_WEIGHTS"
HUB_FILE = "model.safetensors"


def find_weights(name: str, repository: str | None) -> Path:
    """A timm network's file: in the user's folder, else in the hub's cache, else from the hub.

    `repository` is timm's `hf_hub_id` for the network, which a few networks lack.
    """
    if folder := os.environ.get(VARIABLE):
        for file in (Path(folder, f"{name}.safetensors"), Path(folder, name, HUB_FILE)):
            if file.expanduser().is_file():
                return file.expanduser()
    if not repository:
        raise ModelError(
            _(
                "The weights of {name} are not on the Hugging Face hub. Choose another network, or save "
                "them as {name}.safetensors in a folder that you name in {variable}."
            ).format(name=name, variable=VARIABLE)
        )
    if isinstance(cached := try_to_load_from_cache(repository, HUB_FILE), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repository, HUB_FILE))
    except Exception as error:  # Its HTTP client's errors share no base class with its own.
        raise ModelError(
            _(
                "The weights of {name} are not on this machine and could not be downloaded ({cause}). "
                "Connect it to the internet, or fetch {url} elsewhere and save it as {name}.safetensors in "
                "a folder that you name in {variable}."
            ).format(
                name=name,
                cause=type(error).__name__,
                url=f"https://huggingface.co/{repository}/resolve/main/{HUB_FILE}",
                variable=VARIABLE,
            )
        ) from error


def read_tensors(file: Path) -> dict[str, torch.Tensor]:
    try:
        return safetensors.torch.load_file(file)
    except (OSError, safetensors.SafetensorError) as error:
        raise ModelError(
            _("{file} is damaged or cut short: {error}.").format(file=file, error=error)
        ) from None
