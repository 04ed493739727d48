"""The Horsfall-Barratt scale, whose classes are narrow near 0% and 100%, where the eye judges best."""

# Each class's range, in percent of the area that is diseased.
CLASSES = dict(
    enumerate(
        [
            *((0, 0), (0, 3), (3, 6), (6, 12), (12, 25), (25, 50)),
            *((50, 75), (75, 87), (87, 94), (94, 97), (97, 100), (100, 100)),
        ],
        start=1,
    )
)


def class_choices() -> list[tuple[int, str]]:
    return [
        (number, f"{number} ({low}%)" if low == high else f"{number} ({low}–{high}%)")
        for number, (low, high) in CLASSES.items()
    ]


def midpoint(number: int) -> float:
    """The percentage that stands for a class: the classes are uneven, so their numbers cannot be averaged."""
    return sum(CLASSES[number]) / 2
