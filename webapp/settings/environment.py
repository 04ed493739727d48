"""Reading settings from the environment, so that a wrong one is refused by name."""

import re

import environ
from django.core.exceptions import ImproperlyConfigured

env = environ.Env()


def matching(variable: str, pattern: str, wanted: str) -> str:
    """Empty where the variable is not set."""
    if (text := env.str(variable, "").strip()) and not re.fullmatch(pattern, text):
        raise ImproperlyConfigured(f"{variable} must be {wanted}.")
    return text
