import uuid

import django.core.validators
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Backup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.TextField()),
                ("host", models.CharField(max_length=255)),
                ("byte_count", models.PositiveBigIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "identity",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Also written in the storage that it owns."
                    ),
                ),
                ("scheduler_seen_at", models.DateTimeField(null=True)),
                ("swept_on", models.DateField(null=True)),
                (
                    "backups",
                    models.CharField(
                        choices=[("never", "Never"), ("daily", "Every day"), ("weekly", "Every Sunday")],
                        default="never",
                        max_length=8,
                        verbose_name="back up",
                    ),
                ),
                (
                    "backup_hour",
                    models.PositiveSmallIntegerField(
                        default=2,
                        validators=[django.core.validators.MaxValueValidator(23)],
                        verbose_name="at hour",
                    ),
                ),
                (
                    "backups_kept",
                    models.PositiveSmallIntegerField(
                        default=7,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="keep the last",
                    ),
                ),
                ("backup_due_at", models.DateTimeField(null=True)),
            ],
        ),
    ]
