from django.apps import AppConfig
from django.db.models.signals import post_delete


class ReviewingConfig(AppConfig):
    name = "webapp.reviewing"

    def ready(self) -> None:
        from webapp.reviewing.merging import raise_notifiable, settle_reviews

        post_delete.connect(settle_reviews, "subjects.Label")
        post_delete.connect(raise_notifiable, "subjects.Label")
