import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0002_reword_suspected"),
        ("fields", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ChangedFarm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "farm_id",
                    models.BigIntegerField(help_text="No foreign key, as the farm may be on its way out."),
                ),
            ],
        ),
        migrations.AddField(
            model_name="alert",
            name="ending",
            field=models.CharField(
                blank=True,
                choices=[
                    ("cleared", "Ruled out by an agronomist"),
                    ("reviewed", "No longer waiting for review"),
                    ("withdrawn", "Withdrawn"),
                    ("receded", "No longer over the threshold"),
                    ("lapsed", "No sign for 180 days"),
                    ("joined", "Joined to another alert"),
                    ("field_deleted", "Its field was deleted"),
                ],
                default="",
                max_length=16,
            ),
        ),
        migrations.AddField(
            model_name="alert",
            name="latest_affected",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="latest_inspected",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="latest_visit_day",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="scan",
            name="rules",
            field=models.CharField(
                default="",
                help_text="A hash of the day and the labels when every farm was last scanned.",
                max_length=64,
            ),
        ),
        migrations.AlterField(
            model_name="alert",
            name="closed_at",
            field=models.DateTimeField(help_text="When a scan found that it had ended.", null=True),
        ),
        migrations.AlterField(
            model_name="alert",
            name="field",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="alerts",
                to="fields.field",
            ),
        ),
        migrations.CreateModel(
            name="Recipient",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "due",
                    models.BooleanField(
                        default=True, help_text="The alert has news that they have not been sent yet."
                    ),
                ),
                (
                    "alert",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recipients",
                        to="alerts.alert",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("due", True)), fields=["user"], name="recipient_due")
                ],
                "constraints": [models.UniqueConstraint(fields=("alert", "user"), name="one_recipient_each")],
            },
        ),
    ]
