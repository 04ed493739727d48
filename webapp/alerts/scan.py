"""Keeping one alert for each outbreak.

Alerts follow from what is stored, not from events, so downtime, an undone review and a corrected visit all
come out right. A scan looks at the farms that have changed, and at every farm on a new day or after a change
to the labels. It reads without a lock and writes in short transactions, and may stop between any two.
"""

import hashlib
from contextlib import suppress
from dataclasses import fields
from datetime import date

from django.utils import timezone

from mlcore.batches import batched
from webapp.accounts.models import Farm
from webapp.alerts.changes import Change, Tell, pending_changes
from webapp.alerts.models import Alert, ChangedFarm, Overtaken, Recipient, Scan
from webapp.alerts.notifications import send_news
from webapp.alerts.outbreaks import Outbreak
from webapp.notices.audience import people_by_farm
from webapp.subjects.models import Label

FARMS_A_READ = 250
CHANGES_A_WRITE = 100
REVISED = [*(field.name for field in fields(Outbreak)), "created_at", "closed_at"]


def raise_alerts() -> None:
    scan, _created = Scan.objects.get_or_create(pk=1)
    with suppress(Overtaken):
        _update_alerts(scan, timezone.localdate())
        send_news(scan)


def _update_alerts(scan: Scan, today: date) -> None:
    marks, rules = dict(ChangedFarm.objects.values_list("pk", "farm_id")), _rules_on(today)
    farms = set(marks.values() if rules == scan.rules else Farm.objects.values_list("pk", flat=True))
    if scan.rules and rules != scan.rules:
        # A pass that stops halfway is then repeated, even if the labels are changed back.
        _store_rules(scan, "")
    for some in batched(sorted(farms), FARMS_A_READ):
        for changes in batched(pending_changes(some, today), CHANGES_A_WRITE):
            _store(scan, changes)
    for seen in batched(marks):
        with scan.writing():
            ChangedFarm.objects.filter(pk__in=seen).delete()
    if rules != scan.rules:
        _store_rules(scan, rules)


def _store_rules(scan: Scan, rules: str) -> None:
    with scan.writing():
        Scan.objects.update(rules=rules)


def _rules_on(today: date) -> str:
    """A hash of all that decides alerts besides a farm's own records."""
    labels = Label.objects.values_list("pk", "healthy", "notifiable", "incidence_threshold", "subject__kind")
    return hashlib.sha256(repr([today, *labels.order_by("pk")]).encode()).hexdigest()


def _store(scan: Scan, changes: list[Change]) -> None:
    people = people_by_farm({alert.farm_id for alert, _tell in changes})
    ended = Recipient.objects.filter(alert__in=[alert for alert, tell in changes if tell is Tell.THE_WARNED])
    warned = set(ended.values_list("alert", "user"))
    recipients = [
        Recipient(alert=alert, user_id=user)
        for alert, tell in changes
        for user in people[alert.farm_id]
        if tell is Tell.EVERYONE or (alert.pk, user) in warned
    ]
    alerts = [alert for alert, _tell in changes]
    with scan.writing():
        Alert.objects.bulk_create(alerts, update_conflicts=True, unique_fields=["pk"], update_fields=REVISED)
        Recipient.objects.bulk_create(
            recipients, update_conflicts=True, unique_fields=["alert", "user"], update_fields=["due"]
        )
