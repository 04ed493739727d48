"""The angle that each label of an orientation subject stands for, and the label that a turn makes of it."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from mlcore.errors import TrainingError
from mlcore.i18n import gettext as _

DIRECTIONS = {"up": 0, "upright": 0, "right": 90, "down": 180, "inverted": 180, "left": 270}
# A hyphen after a letter joins words, as in "rot-90"; elsewhere it is a sign.
NUMBER = re.compile(r"(?:(?<![^\W_])-)?\d+(?:\.\d+)?")
ANTICLOCKWISE = re.compile(r"ccw|anti|counter")


class Pose(NamedTuple):
    mirror: bool
    quarters: int
    """The turns clockwise that follow."""
    labels: tuple[int, ...]
    """The number of the label that each label becomes."""


def label_poses(labels: Sequence[str], given: Mapping[str, int]) -> tuple[Pose, ...]:
    """The mirrorings and quarter turns that take every label to a label, the unchanged pose first."""
    angles = [given[label] % 360 for label in labels if label in given]
    if len(set(angles)) < len(labels):
        return ()
    poses = []
    for mirror, quarters in product((False, True), range(4)):
        moved = [((-angle if mirror else angle) + 90 * quarters) % 360 for angle in angles]
        if set(moved) == set(angles):
            poses.append(Pose(mirror, quarters, tuple(map(angles.index, moved))))
    return tuple(poses)


def label_angles(labels: Sequence[str], given: Mapping[str, int]) -> dict[str, int]:
    """Degrees clockwise from upright, from 0 to 359, as given or as the label's name says."""
    return {label: (given[label] if label in given else named_angle(label)) % 360 for label in labels}


def named_angle(label: str) -> int:
    name = label.casefold()
    numbers = [float(number) for number in NUMBER.findall(name)]
    directions = {DIRECTIONS[word] for word in re.findall(r"[a-z]+", name) if word in DIRECTIONS}
    # A small number is a label's place in a list, as in "1_up", more likely than an angle.
    degrees = [
        round(number) for number in numbers if 10 <= abs(number) <= 360 or (not number and not directions)
    ]
    if len(degrees) == 1 and directions in (set(), {degrees[0] % 360}):
        return -degrees[0] if ANTICLOCKWISE.search(name) else degrees[0]
    if len(directions) == 1 and not degrees:
        return directions.pop()
    raise TrainingError(
        _(
            "The label {label!r} does not say how far its objects are turned: give it an angle, or "
            "name it up, right, down, left or a number of degrees clockwise from upright."
        ).format(label=label)
    )
