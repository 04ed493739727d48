from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("operations", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="backup",
            name="first_missing",
            field=models.TextField(blank=True, default="", help_text="The name of one of those files."),
        ),
        migrations.AddField(
            model_name="backup",
            name="missing_count",
            field=models.PositiveIntegerField(
                default=0,
                help_text="Files that were missing from the storage or damaged. 0 for a complete backup.",
            ),
        ),
    ]
