from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("alerts", "0004_fill_endings_and_recipients")]

    operations = [migrations.RemoveField(model_name="alert", name="silent")]
