import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import webapp.photos.links
import webapp.scouting.models.observations
import webapp.scouting.severity


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("fields", "0001_initial"),
        ("jobs", "0001_initial"),
        ("photos", "0001_initial"),
        ("subjects", "0001_initial"),
        ("training", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="DeletedObservation",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                (
                    "scout",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Diagnosis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("confidence", models.FloatField()),
                ("sure", models.BooleanField()),
                ("doubt", models.CharField(blank=True, max_length=20)),
                (
                    "top",
                    models.JSONField(
                        default=list, help_text="The likeliest labels, by the model's names for them."
                    ),
                ),
                (
                    "similar",
                    models.JSONField(default=list, help_text="Digests of the nearest training photos."),
                ),
                ("turn", models.SmallIntegerField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "label",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="subjects.label"
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="diagnoses",
                        to="training.trainedmodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Explanation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "diagnosis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="scouting.diagnosis"
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        help_text="Empty once drawn.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExplanationMap",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("title", models.CharField(default="", max_length=200)),
                ("jpeg", models.BinaryField()),
                (
                    "explanation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="maps",
                        to="scouting.explanation",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Observation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("taken_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="taken")),
                (
                    "day",
                    models.DateField(help_text="`taken_at` on the farm's calendar, which reports group by."),
                ),
                (
                    "time_source",
                    models.CharField(
                        choices=[
                            ("photo", "from the photo"),
                            ("phone", "from the phone"),
                            ("entered", "as entered"),
                            ("sent", "when it was sent"),
                        ],
                        default="sent",
                        max_length=8,
                    ),
                ),
                ("latitude", models.FloatField(blank=True, null=True)),
                ("longitude", models.FloatField(blank=True, null=True)),
                (
                    "position_source",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("photo", "from the photo"),
                            ("phone", "from the phone"),
                            ("entered", "as entered"),
                            ("sent", "when it was sent"),
                        ],
                        max_length=8,
                    ),
                ),
                ("organ", models.CharField(blank=True, max_length=40, verbose_name="organ")),
                (
                    "growth_stage",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(999)],
                        verbose_name="growth stage (BBCH)",
                    ),
                ),
                (
                    "severity",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="severity (%)",
                    ),
                ),
                (
                    "severity_class",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        choices=webapp.scouting.severity.class_choices,
                        null=True,
                        verbose_name="Horsfall-Barratt class",
                    ),
                ),
                ("note", models.TextField(blank=True, max_length=20000, verbose_name="note")),
                (
                    "urgency",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Routine"), (1, "Unsure"), (2, "Notifiable")], default=1
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("confirmed", "Confirmed"),
                            ("corrected", "Corrected"),
                            ("several", "Several diseases"),
                            ("retake", "Another photo needed"),
                            ("laboratory", "Sent to a laboratory"),
                            ("unusable", "Unusable"),
                        ],
                        help_text="Empty until reviewed.",
                        max_length=16,
                    ),
                ),
                ("reviewed_at", models.DateTimeField(null=True)),
                (
                    "audited",
                    models.BooleanField(
                        default=webapp.scouting.models.observations.drawn_for_audit,
                        help_text="In the random sample that measures agreement with the model.",
                    ),
                ),
                (
                    "queue_rank",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Case(
                            models.When(then=0, urgency=2),
                            models.When(models.Q(("urgency", 1), ("audited", True), _connector="OR"), then=1),
                            default=2,
                        ),
                        output_field=models.PositiveSmallIntegerField(),
                    ),
                ),
                (
                    "diagnosis",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="scouting.diagnosis",
                    ),
                ),
                (
                    "farm",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="observations",
                        to="accounts.farm",
                    ),
                ),
                (
                    "field",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="observations",
                        to="fields.field",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        help_text="The diagnosis that is asked for or failed.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                ("labels", models.ManyToManyField(related_name="observations", to="subjects.label")),
                (
                    "scout",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="observations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="observations",
                        to="subjects.subject",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("comment", "Commented"),
                            ("reviewed", "Reviewed"),
                            ("undone", "Undid the review"),
                            ("edited", "Edited"),
                            ("photo_added", "Added a photo"),
                            ("photo_removed", "Removed a photo"),
                            ("reopened", "Sent back for review"),
                        ],
                        max_length=20,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "observation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="scouting.observation",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="diagnosis",
            name="observation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="diagnoses",
                to="scouting.observation",
            ),
        ),
        migrations.CreateModel(
            name="ObservationPhoto",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "observation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="photos",
                        to="scouting.observation",
                    ),
                ),
                (
                    "photo",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="photos.photo"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
            bases=(webapp.photos.links.PhotoLink, models.Model),
        ),
        migrations.AddField(
            model_name="explanation",
            name="link",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="scouting.observationphoto",
            ),
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(fields=["created_at", "id"], name="observation_history"),
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(fields=["farm", "created_at", "id", "day"], name="observation_by_farm"),
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(fields=["field", "created_at", "id", "day"], name="observation_by_field"),
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(fields=["scout", "created_at", "id", "day"], name="observation_by_scout"),
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(fields=["subject", "created_at", "id", "day"], name="observation_by_subject"),
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(fields=["outcome", "created_at", "id", "day"], name="observation_by_outcome"),
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(
                fields=["outcome", "queue_rank", "created_at", "id"], name="observation_queue"
            ),
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(fields=["day"], name="observation_by_day"),
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(fields=["field", "-day"], name="observation_field_days"),
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(fields=["subject", "audited", "day"], name="observation_audit"),
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(
                fields=[
                    "subject",
                    "outcome",
                    "-day",
                    "field",
                    "farm",
                    "severity",
                    "diagnosis",
                    "created_at",
                    "id",
                ],
                name="observation_reports",
            ),
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(
                condition=models.Q(("diagnosis", None)),
                fields=["diagnosis", "job", "outcome", "subject"],
                name="observation_undiagnosed",
            ),
        ),
        migrations.AddConstraint(
            model_name="explanation",
            constraint=models.UniqueConstraint(fields=("link", "diagnosis"), name="one_explanation"),
        ),
    ]
