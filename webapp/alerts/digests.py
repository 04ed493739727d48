"""The weekly digest: what last week brought on a person's own farms."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Count, QuerySet, Sum
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from webapp.accounts.models import Farm, User
from webapp.alerts.models import Alert, Digest
from webapp.fields.models import Visit, VisitCount
from webapp.jobs.sending import enqueue
from webapp.notices.sending import mail_footer, mail_readers
from webapp.scouting.models import Observation
from webapp.subjects.models import Label
from webapp.tags import percent
from webapp.weeks import WEEK, monday_of, sunday_of

SENT_AFTER = timedelta(hours=6)
"""From the start of Monday."""


@dataclass(frozen=True)
class FarmWeek:
    farm: Farm
    lines: list[str]


def last_week(user: User) -> date | None:
    """The Monday of the latest week that is over on every one of the person's farms."""
    now = timezone.now()
    days = [(now.astimezone(farm.zone) - SENT_AFTER).date() for farm in user.visible_farms()]
    return monday_of(min(days)) - WEEK if days else None


def queue_digests() -> None:
    """The row makes it once a week, however many schedulers run and whenever they were down."""
    if not settings.MAIL_IS_SET_UP:
        return
    for user in mail_readers("digest"):
        monday = last_week(user)
        if monday and not Digest.objects.filter(user=user, monday__gte=monday).exists():
            with transaction.atomic():
                digest, created = Digest.objects.get_or_create(user=user, monday=monday)
                if created:
                    enqueue("digest", {"digest": digest.pk})


def farm_weeks(user: User, monday: date) -> list[FarmWeek]:
    """Farms where nothing happened are left out."""
    weeks = [FarmWeek(farm, list(farm_lines(farm, monday))) for farm in user.visible_farms()]
    return [week for week in weeks if week.lines]


def digest_body(weeks: list[FarmWeek]) -> str:
    sections = ["\n".join([str(week.farm), *(f"- {line}" for line in week.lines)]) for week in weeks]
    return "\n\n".join([*sections, settings.SITE_URL + reverse("alerts:digest"), mail_footer()])


def farm_lines(farm: Farm, monday: date) -> Iterator[str]:
    start, days = datetime.combine(monday, time(), farm.zone), (monday, sunday_of(monday))
    alerts = Alert.objects.standing().filter(farm=farm, silent=False).select_related("farm", "field", "label")
    yield from map(str, alerts.filter(created_at__gte=start, created_at__lt=start + WEEK))
    observations = farm.observations.filter(day__range=days)
    if sent := observations.count():
        yield _("Observations: %(sent)d. Waiting for review on this farm, from any week: %(waiting)d") % {
            "sent": sent,
            "waiting": farm.observations.filter(outcome="").count(),
        }
        yield from label_lines(observations)
    visits = Visit.objects.filter(field__farm=farm, day__range=days)
    totals = visits.aggregate(visits=Count("pk"), plants=Sum("inspected"))
    if totals["visits"]:
        yield _("Visits: %(visits)d. Plants inspected: %(plants)d") % totals
        yield from incidence_lines(visits)


def incidence_lines(visits: QuerySet[Visit]) -> Iterator[str]:
    """For each disease that was found, its fields from the worst down. The week's visits are pooled."""
    counts = VisitCount.objects.filter(visit__in=visits, label__healthy=False)
    pooled = counts.values_list("label", "visit__field__name").annotate(
        Sum("affected"), Sum("visit__inspected")
    )
    shares = defaultdict(list)
    for pk, field, affected, inspected in pooled:
        if affected:
            shares[pk].append((affected / inspected, field))
    for label in Label.objects.filter(pk__in=shares).select_related("subject"):
        fields = ", ".join(f"{field} {percent(share, 1)}" for share, field in sorted(shares[label.pk])[::-1])
        yield _("%(subject)s, %(label)s, plants affected: %(fields)s") % {
            "subject": label.subject,
            "label": label,
            "fields": fields,
        }


def label_lines(observations: QuerySet[Observation]) -> Iterator[str]:
    confirmed = dict(observations.values_list("labels").annotate(Count("pk")))
    unreviewed = observations.filter(outcome="", diagnosis__sure=True)
    suspected = dict(unreviewed.values_list("diagnosis__label").annotate(Count("pk")))
    found = Label.objects.filter(pk__in=[*confirmed, *suspected], healthy=False).select_related("subject")
    for label in found.order_by("subject__name", "name"):
        yield _("%(subject)s, %(label)s: %(confirmed)d confirmed, %(suspected)d suspected and unreviewed") % {
            "subject": label.subject,
            "label": label,
            "confirmed": confirmed.get(label.pk, 0),
            "suspected": suspected.get(label.pk, 0),
        }
