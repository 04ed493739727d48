"""The settings of each run in an ablation or a random search, for any method. Nothing here imports torch."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any

from mlcore.catalogue import find_method
from mlcore.catalogue.networks.common import LoopSettings
from mlcore.errors import TrainingError
from mlcore.i18n import gettext as _

MOST_RUNS = 50
SPREAD = 4
"""A number is drawn within this factor of the preset's, or over its whole range if that is 0."""
LOOP_SEARCHED = ("learning_rate", "batch_size", "weight_decay", "label_smoothing", "dropout")
"""Drawing a network's other settings would mostly change how long it trains."""
PUBLISHED_VALUES: dict[str, list[Any]] = {
    "pools": [3, 4, 5],
    "dense_layers": [1, 2, 3],
    "dropout": [0.1, 0.2, 0.3, 0.4, 0.5],
    "routing_rate": [0.001, 0.01, 0.1, 1.0],
    "network": ["vgg16", "resnet50", "densenet121", "inception_v3"],
}

Changes = dict[str, Any]


def _schemas(method: str) -> dict[str, dict[str, Any]]:
    return find_method(method).settings.model_json_schema()["properties"]


def _choices(schema: Mapping[str, Any]) -> list[Any]:
    return [False, True] if schema.get("type") == "boolean" else list(schema.get("enum", []))


def suggested_values(method: str) -> dict[str, list[Any]]:
    """The settings that can be ablated without being given values, and those values."""
    found = {
        name: PUBLISHED_VALUES.get(name) or _choices(schema) for name, schema in _schemas(method).items()
    }
    return {name: values for name, values in found.items() if len(values) > 1}


def ablation(
    method: str, preset: str, changes: Mapping[str, Any], setting: str, values: Sequence[Any] = ()
) -> list[Changes]:
    """`changes` with one setting at each value in turn. Values may be text; none means those suggested."""
    entry = find_method(method)
    values = values or suggested_values(method).get(setting, [])
    _check_count(
        len(values),
        _("Give from 2 to {limit} different values of {setting} to compare.").format(
            limit=MOST_RUNS, setting=setting
        ),
    )
    typed = [getattr(entry.configure(preset, {**changes, setting: value}), setting) for value in values]
    distinct = list(dict.fromkeys(typed))
    _check_count(
        len(distinct),
        _("The values of {setting} are all the same; give at least two.").format(setting=setting),
    )
    return [{**changes, setting: value} for value in distinct]


def random_search(
    method: str, preset: str, changes: Mapping[str, Any], runs: int, seed: int = 0
) -> list[Changes]:
    """The preset first, then draws around it, all different. Settings in `changes` stay as they are."""
    _check_count(runs, _("A search has from 2 to {limit} runs.").format(limit=MOST_RUNS))
    start = find_method(method).configure(preset, changes)
    free = {
        name: schema
        for name, schema in _schemas(method).items()
        if name not in (*changes, "epochs")
        and (name in LOOP_SEARCHED or not isinstance(start, LoopSettings))
        and (_choices(schema) or "maximum" in schema)
    }
    if not free:
        raise TrainingError(_("{method} has no setting left to search.").format(method=method))
    draw = random.Random(seed)
    found = [{name: getattr(start, name) for name in free}]
    for _draw in range(20 * runs):
        drawn = {name: _drawn_value(schema, getattr(start, name), draw) for name, schema in free.items()}
        if drawn not in found and len(found) < runs:
            found.append(drawn)
    return [{**changes, **drawn} for drawn in found]


def _drawn_value(schema: Mapping[str, Any], middle: Any, draw: random.Random) -> Any:
    if options := _choices(schema):
        return draw.choice(options)
    lowest, highest = (middle / SPREAD, middle * SPREAD) if middle else (schema["maximum"] / 1e5, math.inf)
    lowest, highest = max(lowest, schema.get("minimum", 0)), min(highest, schema["maximum"])
    value = lowest * (highest / lowest) ** draw.random()
    return round(value) if schema["type"] == "integer" else min(max(float(f"{value:.2g}"), lowest), highest)


def _check_count(count: int, complaint: str) -> None:
    if not 2 <= count <= MOST_RUNS:
        raise TrainingError(complaint)
