"""Prometheus metrics. They are read from the database, so every web process gives the same figures."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Avg, F
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from webapp.jobs.kinds import JobKind
from webapp.jobs.models import Job, Queue, State
from webapp.operations.status import read_status
from webapp.scouting.models import Observation

RECENT = timedelta(minutes=5)


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"leafscout_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: dict[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"leafscout_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


class Metrics(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        status, now = read_status(), timezone.now()
        parts: dict[str, float] = {
            "broker": status.broker_answers,
            "storage": status.storage_answers,
            "scheduler": status.scheduler_runs,
        }
        yield _gauges("up", "Whether the part answers.", "part", parts)
        for name, key in [("workers", "workers"), ("jobs_waiting", "waiting"), ("jobs_running", "running")]:
            counts = {queue["name"]: queue[key] for queue in status.queues}
            yield _gauges(name, f"{name.replace('_', ' ').capitalize()}, by queue.", "queue", counts)
        ages = {
            queue["name"]: (now - (queue["waiting_since"] or now)).total_seconds() for queue in status.queues
        }
        yield _gauges("oldest_waiting_seconds", "Age of the oldest waiting job.", "queue", ages)
        yield _gauge(
            "jobs_failed", "Failed diagnoses, and the past week's other failures.", status.failed_jobs
        )
        held_up = sum(count for _cause, count in status.held_up)
        yield _gauge("observations_held_up", "Undiagnosed for a fault of the machine.", held_up)
        frees = {worker.place: float(worker.free_bytes or 0) for worker in status.workers}
        yield _gauges("worker_disk_free_bytes", "Free space in the workers' homes.", "place", frees)
        yield _gauge("disk_free_bytes", "Free space in the web server's home.", status.disk_free)
        backed_up = status.last_backup.created_at.timestamp() if status.last_backup else 0
        yield _gauge(
            "last_backup_timestamp_seconds", "When the last complete backup ended; 0 for never.", backed_up
        )
        yield _gauge("observations", "Observations stored.", Observation.objects.count())
        yield _gauge(
            "diagnosis_seconds", "Mean wait for a diagnosis in the last 5 minutes.", _diagnosis_wait()
        )


def _diagnosis_wait() -> float:
    done = Job.objects.filter(state=State.SUCCEEDED, queue=Queue.DIAGNOSE, kind=JobKind.DIAGNOSE)
    latest = done.filter(finished_at__gt=timezone.now() - RECENT)
    wait = latest.aggregate(mean=Avg(F("finished_at") - F("created_at")))["mean"]
    return wait.total_seconds() if wait else 0
