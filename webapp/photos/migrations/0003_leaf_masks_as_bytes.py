"""The first release stored each byte of a leaf mask as a float16 number."""

from typing import Any

import numpy as np
from django.db import migrations


def convert_masks(apps: Any, schema_editor: Any) -> None:
    masks = apps.get_model("photos", "CachedResult").objects.filter(key="grabcut-80-v1")
    for pk in list(masks.values_list("pk", flat=True)):
        numbers = np.frombuffer(masks.get(pk=pk).content, "<f2")
        masks.filter(pk=pk).update(content=numbers.astype(np.uint8).tobytes())


class Migration(migrations.Migration):
    dependencies = [("photos", "0002_cached_results")]

    operations = [migrations.RunPython(convert_masks)]
