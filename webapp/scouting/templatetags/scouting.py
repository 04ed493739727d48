"""What the answer's templates look up, so that a page can include them with an observation alone."""

from typing import Any

from django import template

from mlcore.datasets.labels import label_key
from webapp.scouting import explaining, forms, observations
from webapp.training.models import TrainedModel

register = template.Library()
register.simple_tag(explaining.similar_photos)
register.filter(observations.sender_key)


@register.simple_tag
def organs() -> dict[str, Any]:
    return forms.ORGANS


@register.filter
def organ_name(tag: str) -> str:
    """The usual tags are stored in English, so that they mean one thing to everyone."""
    return str(forms.ORGANS.get(tag, tag))


@register.inclusion_tag("scouting/knowledge.html")
def model_knowledge(model: TrainedModel) -> dict[str, Any]:
    labels = model.subject.labels_by_key()
    learnt = {labels.get(label_key(name)) for name in model.card["labels"]}
    in_order = dict.fromkeys(labels.values())
    return {
        "model": model,
        "known": [label for label in in_order if label in learnt],
        "unknown": [label for label in in_order if label not in learnt],
    }
