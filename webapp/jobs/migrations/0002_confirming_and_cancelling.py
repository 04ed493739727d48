from django.apps.registry import Apps
from django.db import migrations, models


def ask_again_before_deleting_farms(apps: Apps, schema_editor: object) -> None:
    for job in apps.get_model("jobs", "Job").objects.filter(kind="delete_farm"):
        job.confirm_url = f"/farms/{job.payload['farm']}/delete/"
        job.save(update_fields=["confirm_url"])


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="cancellable",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="job",
            name="confirm_url",
            field=models.CharField(
                blank=True,
                default="",
                help_text="Where it must be confirmed anew to be tried again.",
                max_length=300,
            ),
        ),
        migrations.RunPython(ask_again_before_deleting_farms, migrations.RunPython.noop),
    ]
