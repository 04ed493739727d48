from django.apps import AppConfig


class AlertsConfig(AppConfig):
    name = "webapp.alerts"

    def ready(self) -> None:
        from webapp.alerts.changed_farms import watch_records

        watch_records()
