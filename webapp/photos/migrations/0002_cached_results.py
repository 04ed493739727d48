import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("photos", "0001_initial")]

    operations = [
        migrations.RenameModel("Embedding", "CachedResult"),
        migrations.RenameField("CachedResult", "vector", "content"),
        migrations.AlterField("CachedResult", "content", models.BinaryField()),
        migrations.AlterField("CachedResult", "key", models.CharField(max_length=200)),
        migrations.AlterField(
            "CachedResult",
            "photo",
            models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="cached_results",
                to="photos.photo",
            ),
        ),
    ]
