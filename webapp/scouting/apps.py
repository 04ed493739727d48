from django.apps import AppConfig
from django.db.models.signals import pre_save


class ScoutingConfig(AppConfig):
    name = "webapp.scouting"

    def ready(self) -> None:
        from webapp.scouting.diagnosing import reorder_queue

        pre_save.connect(reorder_queue, "subjects.Label")
