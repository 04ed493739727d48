"""Moves the severity of each plant that was found healthy to its review, where an undo finds it."""

from typing import Any

from django.db import migrations


def set_ratings_aside(apps: Any, schema_editor: Any) -> None:
    observations = apps.get_model("scouting", "Observation").objects.using(schema_editor.connection.alias)
    for case in observations.filter(labels__healthy=True, severity__gt=0).only("severity", "severity_class"):
        standing = case.reviews.filter(undone_at=None).order_by("pk").last()
        if standing and standing.severity != case.severity:
            standing.former_severity, standing.former_severity_class = case.severity, case.severity_class
            standing.save(update_fields=["former_severity", "former_severity_class"])
        observations.filter(pk=case.pk).update(severity=None, severity_class=None)


class Migration(migrations.Migration):
    dependencies = [("reviewing", "0001_initial"), ("scouting", "0002_wider_queue_index")]
    operations = [migrations.RunPython(set_ratings_aside, migrations.RunPython.noop)]
