from django import template

from webapp.reviewing.decisions import state_of
from webapp.reviewing.history import history
from webapp.scouting.models import Observation
from webapp.subjects.models import Label

register = template.Library()
register.filter(history)
register.filter(state_of)


@register.filter
def other_guesses(case: Observation) -> list[tuple[Label, float]]:
    answer = case.diagnosis.label if case.diagnosis else None
    return [(label, share) for label, share in case.likeliest() if label != answer][:2]
