import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Subject",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                ("slug", models.SlugField(max_length=100, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("disease", "Disease"),
                            ("species", "Species"),
                            ("orientation", "Orientation"),
                        ],
                        default="disease",
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="As in the dataset's folders, the API and exports.",
                        max_length=200,
                        verbose_name="name",
                    ),
                ),
                (
                    "aliases",
                    models.JSONField(
                        default=list, help_text="Former names, and those of labels merged into it."
                    ),
                ),
                (
                    "display_name",
                    models.CharField(
                        blank=True,
                        help_text="What scouts see, if not the name.",
                        max_length=200,
                        verbose_name="display name",
                    ),
                ),
                (
                    "scientific_name",
                    models.CharField(blank=True, max_length=200, verbose_name="scientific name"),
                ),
                (
                    "eppo_code",
                    models.CharField(
                        blank=True,
                        max_length=6,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[0-9A-Za-z]{5,6}\\Z",
                                "A code has five or six letters and digits, as in UROMAP.",
                            )
                        ],
                        verbose_name="EPPO code",
                    ),
                ),
                (
                    "advice",
                    models.TextField(
                        blank=True,
                        help_text="Scouts see it with the diagnosis.",
                        max_length=10000,
                        verbose_name="advice",
                    ),
                ),
                (
                    "translated_names",
                    models.JSONField(blank=True, default=dict, help_text="Display names by language code."),
                ),
                (
                    "translated_advice",
                    models.JSONField(blank=True, default=dict, help_text="Advice by language code."),
                ),
                (
                    "healthy",
                    models.BooleanField(
                        default=False,
                        help_text="Reports do not count it as a disease.",
                        verbose_name="healthy",
                    ),
                ),
                (
                    "notifiable",
                    models.BooleanField(
                        default=False,
                        help_text="Its cases are reviewed first, and raise an alert.",
                        verbose_name="notifiable",
                    ),
                ),
                (
                    "incidence_threshold",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="alert above this incidence (%)",
                    ),
                ),
                (
                    "angle",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(359)],
                        verbose_name="degrees clockwise from upright",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="subjects.subject",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
                "constraints": [
                    models.UniqueConstraint(fields=("subject", "name"), name="one_label_per_name")
                ],
            },
        ),
    ]
