"""What a new label's name says about it."""

import re

from mlcore.datasets import names
from mlcore.errors import TrainingError
from mlcore.methods.orientation import named_angle

HEALTHY_WORDS = names.HEALTHY | names.vocabulary(
    "healthyleaf healty heathy sains saines sanos sanas sadio sadia gezond sehat saglikli zdrowy"
)
NEGATIONS = names.vocabulary("not non no un nicht nao pas tidak")
HEALTHY_PHRASE = re.compile(
    r"(?<![不非亚])(健康|健全|건강)|^(normal|no disease|disease free|正常)$|(?<!не )\bздоров"
)


def sounds_healthy(name: str) -> bool:
    words = names.words(name)
    if HEALTHY_PHRASE.search(" ".join(name.casefold().replace("_", " ").replace("-", " ").split())):
        return True
    return not HEALTHY_WORDS.isdisjoint(words) and NEGATIONS.isdisjoint(words)


def angle_named(name: str) -> int | None:
    try:
        return named_angle(name) % 360
    except TrainingError:
        return None
