"""Gives the cases that were stored before `other_labels` what the rule for urgency needs."""

from typing import Any

from django.db import migrations

NOTIFIABLE = 2


def keep_notifiable_cases_first(apps: Any, schema_editor: Any) -> None:
    """Which notifiable label one photo suggested was not stored, so each of the subject's is noted."""
    alias = schema_editor.connection.alias
    cases = apps.get_model("scouting", "Observation").objects.using(alias)
    link = apps.get_model("scouting", "Diagnosis").other_labels.through
    for label in apps.get_model("subjects", "Label").objects.using(alias).filter(notifiable=True):
        by_one_photo = cases.filter(
            subject=label.subject_id, urgency=NOTIFIABLE, diagnosis__label__notifiable=False
        )
        links = [
            link(diagnosis_id=pk, label=label) for pk in by_one_photo.values_list("diagnosis", flat=True)
        ]
        link.objects.using(alias).bulk_create(links, batch_size=500)
    # Undoing a review could return a case to the queue with the urgency that it had before.
    cases.filter(outcome="", diagnosis__label__notifiable=True).update(urgency=NOTIFIABLE)


class Migration(migrations.Migration):
    dependencies = [("scouting", "0004_other_labels_and_reviewed_severity")]
    operations = [migrations.RunPython(keep_notifiable_cases_first, migrations.RunPython.noop)]
