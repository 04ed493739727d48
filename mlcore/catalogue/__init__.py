"""The methods that can be trained and their settings. Nothing here imports torch."""

from mlcore.catalogue import heads, networks
from mlcore.catalogue.entry import Method
from mlcore.errors import TrainingError

METHODS: dict[str, Method] = {method.name: method for method in (*heads.METHODS, *networks.METHODS)}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise TrainingError(f"There is no method {name!r}; choose one of {', '.join(METHODS)}.")
    return METHODS[name]
