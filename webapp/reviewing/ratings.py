"""How an observation's severity follows its reviews.

A healthy plant has no severity above 0. The rating that it had is kept on the review, from where an undo or a
later finding of disease brings it back.
"""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from webapp.reviewing.models import Review, standing_review
from webapp.scouting.models import Observation
from webapp.scouting.severity import Rating, check_rating_fits
from webapp.subjects.models import Label


def check_rating(severity: float | None, labels: Sequence[Label]) -> None:
    if severity is not None and not 0 <= severity <= 100:
        raise Refusal(_("Severity is a percentage from 0 to 100."))
    check_rating_fits(severity, labels)


def rating_if_diseased(case: Observation) -> Rating:
    """The case's own rating, or the one that its standing review set aside."""
    if not case.severity and (standing := standing_review(case)) and standing.finds_health:
        return Rating(standing.former_severity, standing.former_severity_class)
    return case.rating


def rating_before(case: Observation, decision: Review) -> Rating:
    """What undoing the standing review leaves. A rating that someone has changed since then stays."""
    if decision.severity is not None and case.severity == decision.severity:
        return Rating(decision.former_severity, decision.former_severity_class)
    return rating_if_diseased(case)


def rating_under(standing: Review | None, rating: Rating) -> Rating:
    """What a case shows of this rating while the review stands."""
    if not (standing and standing.finds_health):
        return rating
    if standing.severity == 0:
        return Rating(standing.severity, standing.severity_class)
    return Rating(None, None) if rating.severity else rating
