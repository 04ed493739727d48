"""A share of embedding names its backbone. The run that made an older one computes what is missing itself."""

from typing import Any

from django.db import migrations


def drop_shares(apps: Any, schema_editor: Any) -> None:
    apps.get_model("jobs", "Job").objects.filter(kind="embed").delete()


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_confirming_and_cancelling")]

    operations = [migrations.RunPython(drop_shares)]
