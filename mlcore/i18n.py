"""What mlcore says to people is English, unless the program around it supplies a translator."""

import threading
from collections.abc import Callable
from functools import partial

Translator = Callable[[str], str]

find_translator: Callable[[], Translator] | None = None
thread = threading.local()


def translate_with(find: Callable[[], Translator]) -> None:
    """`find` gives the translator for whoever the calling thread is working for."""
    global find_translator
    find_translator = find


def _translator() -> Translator:
    return getattr(thread, "translator", None) or (find_translator() if find_translator else str)


def inherit_language() -> Callable[[], None]:
    """An initializer for a pool, whose threads then speak the language of this one."""
    return partial(setattr, thread, "translator", _translator())


def gettext(text: str) -> str:
    return _translator()(text)


def gettext_noop(text: str) -> str:
    """Marks a constant for the catalogue. Whoever shows it passes it to `gettext`."""
    return text
