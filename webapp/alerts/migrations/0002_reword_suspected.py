from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("alerts", "0001_initial")]

    operations = [
        migrations.AlterField(
            model_name="alert",
            name="source",
            field=models.CharField(
                choices=[
                    ("suspected", "suspected, not yet confirmed"),
                    ("counted", "counted on a visit"),
                    ("confirmed", "confirmed by an agronomist"),
                ],
                max_length=16,
            ),
        ),
    ]
