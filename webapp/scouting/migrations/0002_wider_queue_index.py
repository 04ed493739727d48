from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("scouting", "0001_initial")]

    operations = [
        migrations.RemoveIndex(
            model_name="observation",
            name="observation_queue",
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(
                fields=["outcome", "queue_rank", "created_at", "id", "day", "farm", "subject", "field"],
                name="observation_queue",
            ),
        ),
    ]
