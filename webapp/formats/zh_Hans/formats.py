"""Django pads the month with a zero, and not the day."""

MONTH_DAY_FORMAT = "n月j日"
