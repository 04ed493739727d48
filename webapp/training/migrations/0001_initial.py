import datetime
import uuid

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import webapp.accounts.models
import webapp.training.models.schedules


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
        ("jobs", "0001_initial"),
        ("subjects", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("card", models.JSONField(help_text="A copy of model.json.")),
                (
                    "folder",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Names its files in storage.", unique=True
                    ),
                ),
                ("curves", models.JSONField(default=list)),
                (
                    "examination",
                    models.JSONField(
                        help_text="What `mlcore.evaluation.studies.study` last found.", null=True
                    ),
                ),
                (
                    "waiting",
                    models.BooleanField(
                        default=False, help_text="The promotion rule held it back for an admin."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trained_models",
                        to="subjects.subject",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        help_text="Empty for an uploaded model.",
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="datasets.version",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Schedule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "rhythm",
                    models.CharField(
                        choices=[
                            ("daily", "Every day"),
                            ("weekly", "Every week"),
                            ("labels", "After a number of new labels"),
                            ("cron", "By a cron expression"),
                        ],
                        default="daily",
                        max_length=16,
                        verbose_name="retrain",
                    ),
                ),
                (
                    "weekday",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Monday"),
                            (1, "Tuesday"),
                            (2, "Wednesday"),
                            (3, "Thursday"),
                            (4, "Friday"),
                            (5, "Saturday"),
                            (6, "Sunday"),
                        ],
                        default=0,
                        help_text="Monday is 0.",
                        verbose_name="on",
                    ),
                ),
                ("at", models.TimeField(default=datetime.time(2, 0), verbose_name="at")),
                (
                    "cron",
                    models.CharField(
                        blank=True,
                        help_text="Minute, hour, day, month and weekday, such as 30 2 * * 1-5.",
                        max_length=100,
                        verbose_name="cron expression",
                    ),
                ),
                (
                    "new_labels",
                    models.PositiveIntegerField(
                        default=50,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                        verbose_name="new labels",
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        choices=webapp.accounts.models.time_zones,
                        default=webapp.accounts.models.default_time_zone,
                        max_length=64,
                        verbose_name="time zone",
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        blank=True,
                        choices=webapp.training.models.schedules.method_choices,
                        max_length=40,
                        verbose_name="method",
                    ),
                ),
                ("paused", models.BooleanField(default=False)),
                (
                    "next_run_at",
                    models.DateTimeField(
                        help_text="Empty while paused, and for a count of labels.", null=True
                    ),
                ),
                (
                    "firings",
                    models.PositiveBigIntegerField(
                        default=0, help_text="Raising it is how a scheduler claims a run."
                    ),
                ),
                (
                    "counted_labels",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="New labels since `counted_version` that have already started a run.",
                    ),
                ),
                (
                    "counted_version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="datasets.version",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="schedules",
                        to="subjects.subject",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("ablation", "Ablation"), ("search", "Random search")], max_length=16
                    ),
                ),
                ("method", models.CharField(max_length=40)),
                ("preset", models.CharField(max_length=40)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="studies",
                        to="subjects.subject",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        help_text="Frozen by the first run to start.",
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="datasets.version",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("recipe", models.JSONField(help_text="An mlcore Recipe, with every setting spelt out.")),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("request", "Requested"),
                            ("import", "After an import"),
                            ("schedule", "Scheduled"),
                            ("study", "Part of a study"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "promote",
                    models.BooleanField(
                        default=True, help_text="Its model goes live if the promotion rule allows."
                    ),
                ),
                (
                    "workspace",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Names the worker's folder of checkpoints."
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("trained", "Trained"),
                            ("unchanged", "Skipped: nothing changed"),
                            ("duplicate", "Skipped: the same run was already waiting"),
                        ],
                        max_length=16,
                    ),
                ),
                ("failure_reported", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="subjects.subject",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="runs",
                        to="datasets.version",
                    ),
                ),
                (
                    "schedule",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="training.schedule",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="training.study",
                    ),
                ),
                (
                    "model",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="run",
                        to="training.trainedmodel",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Promotion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("first", "First model"),
                            ("passed", "Passed the comparison"),
                            ("chosen", "Made live"),
                            ("rollback", "Rolled back"),
                        ],
                        max_length=16,
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="promotions",
                        to="subjects.subject",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="promotions",
                        to="training.trainedmodel",
                    ),
                ),
                (
                    "replaced",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="training.trainedmodel",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="LiveModel",
            fields=[
                (
                    "subject",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="live",
                        serialize=False,
                        to="subjects.subject",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="training.trainedmodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "candidate",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="trial",
                        serialize=False,
                        to="training.trainedmodel",
                    ),
                ),
                ("live_number", models.PositiveIntegerField()),
                ("outcome", models.JSONField()),
                ("at", models.DateTimeField(auto_now=True)),
                (
                    "live",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="training.trainedmodel",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="trainedmodel",
            constraint=models.UniqueConstraint(fields=("subject", "number"), name="one_model_per_number"),
        ),
    ]
