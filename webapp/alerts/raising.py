"""Keeping one alert for each outbreak.

Alerts follow from what is stored, not from events, so downtime, an undone review, a corrected visit and a
label newly marked notifiable all come out right at the next scan.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from webapp.accounts.models import Farm
from webapp.alerts.models import Alert, Kind, Scan, Source
from webapp.alerts.outbreaks import SEASON_GAP, Outbreak, Topic, present_outbreaks
from webapp.notices.audience import people_with_access
from webapp.notices.sending import notify

NOTICES_A_SCAN = 5
"""More than this for one farm, as after an upload of old photos, go out as one notice."""

Change = tuple[Topic, Outbreak | None, Alert | None]


def raise_alerts() -> None:
    """Reads without a lock, and writes only if no other scan has written since it began."""
    scan, _created = Scan.objects.get_or_create(pk=1)
    if changes := list(pending_changes()):
        with transaction.atomic():
            if Scan.objects.filter(pk=1, number=scan.number).update(number=scan.number + 1):
                publish([news for change in sorted(changes, key=turn) if (news := apply(*change))])


def pending_changes() -> Iterator[Change]:
    outbreaks = present_outbreaks()
    alerts: dict[Topic, list[Alert]] = defaultdict(list)
    for each in Alert.objects.standing().order_by("pk"):
        incidence = each.kind == Kind.INCIDENCE
        alerts[Topic(each.farm_id, each.field_id, each.label_id, each.source, incidence)].append(each)
    for topic in {**alerts, **outbreaks}:
        for outbreak, alert in pair_up(outbreaks.get(topic, []), alerts[topic]):
            if not (outbreak and alert) or any(getattr(alert, k) != v for k, v in asdict(outbreak).items()):
                yield topic, outbreak, alert


def pair_up(outbreaks: list[Outbreak], alerts: list[Alert]) -> Iterator[tuple[Outbreak | None, Alert | None]]:
    """By overlapping days, then within a season, since a date may have been corrected."""
    unpaired, spare = list(outbreaks), list(alerts)
    for reach in (timedelta(0), SEASON_GAP):
        for outbreak in list(unpaired):
            if alert := next((each for each in spare if gap(outbreak, each) <= reach), None):
                unpaired.remove(outbreak)
                spare.remove(alert)
                yield outbreak, alert
    yield from ((outbreak, None) for outbreak in unpaired)
    # Merging two labels leaves two alerts on one outbreak, and both still hold.
    yield from ((None, each) for each in spare if all(gap(o, each) > timedelta(0) for o in outbreaks))


def gap(one: Outbreak | Alert, other: Alert) -> timedelta:
    return max(one.first_day - other.last_day, other.first_day - one.last_day)


def turn(change: Change) -> tuple[bool, int]:
    """Closings first, then the strongest evidence, which decides whether weaker evidence is news."""
    topic, outbreak, _alert = change
    return outbreak is not None, -Source.values.index(topic.source)


def apply(topic: Topic, outbreak: Outbreak | None, alert: Alert | None) -> Alert | None:
    """Returns the alert if people should hear of the change."""
    if outbreak is None:
        return close(alert) if alert else None
    alert = alert or earlier_suspicion(topic, outbreak)
    if alert is None:
        alert = Alert(**place(topic), source=topic.source, **asdict(outbreak))
        alert.silent = not topic.incidence and overshadowed(topic, alert)
        alert.save()
        return None if alert.silent else alert
    newly_notifiable = outbreak.kind == Kind.NOTIFIABLE != alert.kind
    raised = {"created_at": timezone.now()} if newly_notifiable else {}
    Alert.objects.filter(pk=alert.pk).update(**asdict(outbreak), **raised, closed_at=None)
    return Alert.objects.filter(pk=alert.pk, silent=False).first() if newly_notifiable else None


def place(topic: Topic) -> dict[str, int | None]:
    return {"farm_id": topic.farm_id, "field_id": topic.field_id, "label_id": topic.label_id}


def close(alert: Alert) -> Alert | None:
    """A suspicion ends quietly when its cases are reviewed; a finding that is taken back is news."""
    if alert.silent:
        alert.delete()
        return None
    alert.closed_at = timezone.now()
    alert.save(update_fields=["closed_at"])
    # The next scan raises afresh whatever this alert kept silent.
    Alert.objects.filter(farm=alert.farm_id, field=alert.field_id, label=alert.label_id, silent=True).delete()
    return None if alert.source == Source.SUSPECTED else alert


def earlier_suspicion(topic: Topic, outbreak: Outbreak) -> Alert | None:
    """An undone review brings back a suspicion of which people have heard already."""
    closed = Alert.objects.filter(**place(topic), source=Source.SUSPECTED).exclude(closed_at=None)
    same_days = closed.filter(first_day__lte=outbreak.first_day, last_day__gte=outbreak.last_day)
    return same_days.first() if topic.source == Source.SUSPECTED else None


def overshadowed(topic: Topic, alert: Alert) -> bool:
    stronger = Source.values[Source.values.index(topic.source) + 1 :]
    others = Alert.objects.standing().filter(**place(topic), source__in=stronger).exclude(kind=Kind.INCIDENCE)
    return any(gap(alert, other) <= SEASON_GAP for other in others)


def publish(news: list[Alert]) -> None:
    by_farm: dict[Farm, list[Alert]] = defaultdict(list)
    for alert in news:
        by_farm[alert.farm].append(alert)
    for farm, alerts in by_farm.items():
        people = list(people_with_access(farm))
        if len(alerts) > NOTICES_A_SCAN:
            alerts.sort(key=lambda alert: alert.kind != Kind.NOTIFIABLE)
            notify(people, partial(summary, farm, alerts), reverse("alerts:list"), farm)
        else:
            for alert in alerts:
                notify(people, partial(wording, alert), alert.get_absolute_url(), farm)


def summary(farm: Farm, alerts: list[Alert]) -> str:
    heading = _("%(count)d alerts for %(farm)s.") % {"count": len(alerts), "farm": farm}
    return "\n".join([heading, *map(wording, alerts)])


def wording(alert: Alert) -> str:
    return _("Alert withdrawn. %s") % alert if alert.closed_at else str(alert)
