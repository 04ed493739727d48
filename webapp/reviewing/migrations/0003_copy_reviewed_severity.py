"""Copies each standing review's rating to its observation."""

from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def copy_ratings(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    kept = apps.get_model("reviewing", "Review").objects.using(alias).filter(undone_at=None)
    standing = kept.filter(observation=OuterRef("pk")).order_by("-pk").values("severity")[:1]
    cases = apps.get_model("scouting", "Observation").objects.using(alias).exclude(outcome="")
    rated = kept.filter(severity__isnull=False).values("observation")
    cases.filter(pk__in=rated).update(reviewed_severity=Subquery(standing))


class Migration(migrations.Migration):
    dependencies = [
        ("reviewing", "0002_healthy_has_no_severity"),
        ("scouting", "0004_other_labels_and_reviewed_severity"),
    ]
    operations = [migrations.RunPython(copy_ratings, migrations.RunPython.noop)]
