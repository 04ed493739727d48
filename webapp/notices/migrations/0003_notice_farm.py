import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("notices", "0002_notice_count"),
    ]

    operations = [
        migrations.AddField(
            model_name="notice",
            name="farm",
            field=models.ForeignKey(
                help_text="That it tells of.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="accounts.farm",
            ),
        ),
    ]
