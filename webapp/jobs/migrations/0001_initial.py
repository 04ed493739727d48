import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import webapp.jobs.models
import webapp.server.logs


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("name", models.CharField(max_length=200, primary_key=True, serialize=False)),
                (
                    "queue",
                    models.CharField(
                        choices=[("diagnose", "Diagnose"), ("general", "General"), ("train", "Train")],
                        max_length=16,
                    ),
                ),
                ("place", models.CharField(blank=True, help_text="Its machine and home.", max_length=200)),
                (
                    "free_bytes",
                    models.PositiveBigIntegerField(help_text="On the disk of its home.", null=True),
                ),
                ("device", models.CharField(blank=True, max_length=200)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=40)),
                ("payload", models.JSONField(default=dict)),
                (
                    "queue",
                    models.CharField(
                        choices=[("diagnose", "Diagnose"), ("general", "General"), ("train", "Train")],
                        default="general",
                        max_length=16,
                    ),
                ),
                ("priority", models.SmallIntegerField(default=0, help_text="Higher goes first.")),
                (
                    "title",
                    models.CharField(
                        blank=True, help_text="Jobs without one are listed only on failure.", max_length=300
                    ),
                ),
                (
                    "url",
                    models.CharField(
                        blank=True, help_text="The page that shows the outcome.", max_length=300
                    ),
                ),
                (
                    "request",
                    models.CharField(
                        blank=True,
                        default=webapp.server.logs.current_request_id,
                        help_text="The id of the request behind it.",
                        max_length=32,
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        default=webapp.jobs.models.current_language,
                        help_text="Of whoever started it.",
                        max_length=16,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting"),
                            ("running", "Running"),
                            ("succeeded", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("claim", models.UUIDField(null=True)),
                ("worker", models.CharField(blank=True, max_length=200)),
                ("cancel_requested", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("stage", models.CharField(blank=True, max_length=200)),
                ("stage_started_at", models.DateTimeField(null=True)),
                ("done", models.PositiveBigIntegerField(default=0)),
                ("total", models.PositiveBigIntegerField(default=0)),
                ("notices", models.JSONField(default=list)),
                ("curves", models.JSONField(default=list)),
                ("result", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["state", "queue", "-priority", "id"], name="jobs_job_state_24819d_idx"
                    )
                ],
            },
        ),
    ]
