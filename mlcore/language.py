"""What mlcore says to people is English, unless the program around it supplies a translator."""

from collections.abc import Callable

translator: Callable[[str], str] = str


def translate_with(function: Callable[[str], str]) -> None:
    global translator
    translator = function


def gettext(text: str) -> str:
    return translator(text)


def gettext_noop(text: str) -> str:
    """Marks a constant for the catalogue. Whoever shows it passes it to `gettext`."""
    return text
