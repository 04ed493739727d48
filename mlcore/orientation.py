"""The angle that each label of an orientation subject stands for."""

import re
from collections.abc import Mapping, Sequence

from mlcore.errors import TrainingError
from mlcore.language import gettext as _

DIRECTIONS = {"up": 0, "upright": 0, "right": 90, "down": 180, "inverted": 180, "left": 270}
# A hyphen after a letter joins words, as in "rot-90"; elsewhere it is a sign.
NUMBER = re.compile(r"(?:(?<![^\W_])-)?\d+(?:\.\d+)?")
ANTICLOCKWISE = re.compile(r"ccw|anti|counter")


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
