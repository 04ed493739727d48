"""The order of the work in the diagnose queue."""

from enum import IntEnum


class Priority(IntEnum):
    """By how long a job's person can wait."""

    PREDICT = 30
    SCOUT = 20
    HEAT_MAP = 10
    REORDER = 5
    BULK = 0
    RESCORE = -10
