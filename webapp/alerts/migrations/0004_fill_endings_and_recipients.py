"""Only alerts that still hold get recipients, so the first scan ends the others without a notice."""

from collections import defaultdict
from datetime import date, timedelta

from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations
from django.db.models import Q, Sum
from django.utils import timezone


def fill(apps: Apps, schema_editor: object) -> None:
    alerts = apps.get_model("alerts", "Alert").objects
    alerts.filter(silent=True).delete()
    ended = alerts.exclude(closed_at=None)
    ended.filter(source="suspected").update(ending="reviewed")
    ended.exclude(source="suspected").update(ending="withdrawn")

    recent = alerts.filter(last_day__gte=timezone.localdate() - timedelta(days=180))
    # An undone review can bring a reviewed suspicion back.
    rows = recent.exclude(ending="withdrawn").values_list("pk", "kind", "farm", "field", "label", "last_day")
    over, (everywhere, members) = _still_over(apps), _people(apps)
    Recipient = apps.get_model("alerts", "Recipient")
    Recipient.objects.bulk_create(
        (
            Recipient(alert_id=pk, user_id=user, due=False)
            for pk, kind, farm, field, label, last_day in rows
            if kind != "incidence" or over.get((field, label)) == last_day
            for user in everywhere | members[farm]
        ),
        batch_size=1000,
    )


def _still_over(apps: Apps) -> dict[tuple[int, int], date | None]:
    """By field and label, the day of the latest visits, or None where they are not over the threshold."""
    counts = apps.get_model("fields", "VisitCount").objects.filter(label__healthy=False)
    days = counts.exclude(label__incidence_threshold=None).values_list(
        "visit__field", "label", "visit__day", "label__incidence_threshold"
    )
    pooled = days.annotate(Sum("affected"), Sum("visit__inspected")).order_by("visit__day")
    return {
        (field, label): day if 100 * affected / inspected > threshold else None
        for field, label, day, threshold, affected, inspected in pooled
    }


def _people(apps: Apps) -> tuple[set[int], dict[int, set[int]]]:
    """Those who see every farm, and the others by farm."""
    users = apps.get_model(settings.AUTH_USER_MODEL).objects.filter(is_active=True)
    members = defaultdict(set)
    for farm, user in users.values_list("farms", "pk"):
        members[farm].add(user)
    everywhere = users.filter(Q(role="admin") | Q(role="agronomist", all_farms=True))
    return set(everywhere.values_list("pk", flat=True)), members


class Migration(migrations.Migration):
    dependencies = [("alerts", "0003_endings_and_recipients")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
