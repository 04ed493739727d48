import re

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Max


def count_numbers(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A deleted model that was never live is remembered only by the audit log."""
    database = schema_editor.connection.alias
    deletions = (
        apps.get_model("accounts", "AuditEntry").objects.using(database).filter(action="deleted model")
    )
    details = list(deletions.values_list("detail", flat=True))
    for subject in apps.get_model("subjects", "Subject").objects.using(database):
        pattern = re.compile(rf"{re.escape(subject.name)}: #(\d+)")
        numbers = [int(found[1]) for detail in details if (found := pattern.fullmatch(detail))]
        for rows in (subject.trained_models, subject.promotions):
            numbers.append(rows.aggregate(last=Max("number", default=0))["last"])
        counters = apps.get_model("training", "ModelCounter").objects.using(database)
        counters.update_or_create(subject=subject, defaults={"last": max(numbers)})


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial"), ("training", "0002_model_counter")]

    operations = [migrations.RunPython(count_numbers, migrations.RunPython.noop)]
