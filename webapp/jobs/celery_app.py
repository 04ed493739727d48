"""The Celery app. Its one task, `drain`, tells a worker to look at a queue; the jobs are in the database."""

from typing import Any

from celery import Celery
from django.conf import settings

DRAIN = "leafscout.drain"


def _broker_settings() -> dict[str, Any]:
    if settings.REDIS_URL:
        timeouts = {"socket_connect_timeout": 2, "socket_timeout": 10}
        return {"broker_url": settings.REDIS_URL, "broker_transport_options": timeouts}
    folder = settings.HOME / "broker"
    folder.mkdir(exist_ok=True)
    options = {
        "data_folder_in": str(folder),
        "data_folder_out": str(folder),
        "control_folder": str(folder.with_name("broker-control")),
        "polling_interval": 0.02,
    }
    return {"broker_url": "filesystem://localhost", "broker_transport_options": options}


app = Celery("leafscout", fixups=[])
app.conf.update(
    _broker_settings(),
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    # No limit: a message whose acknowledgement fails keeps its place among the prefetched for good.
    worker_prefetch_multiplier=0,
)
