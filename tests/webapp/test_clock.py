from datetime import timedelta

from django.utils import timezone

from tests.fixtures.clock import clock_ahead
from tests.fixtures.jobs import made_up
from webapp.jobs.claims import claim_next, recover_abandoned
from webapp.jobs.models import Job, Worker
from webapp.jobs.sending import enqueue
from webapp.operations.backups import scheduling
from webapp.operations.models import Installation


def test_backups_go_on_after_a_start_with_the_clock_a_year_ahead(admin):
    due = scheduling.set_plan(user=admin, backups="daily").backup_due_at
    with clock_ahead():
        scheduling.start_due_backup()
    Job.objects.all().delete()
    scheduling.start_due_backup()
    assert (Installation.get().backup_due_at, Job.objects.count()) == (due, 0)
    with clock_ahead(timedelta(days=1)):
        scheduling.start_due_backup()
    assert Job.objects.get().kind == "backup"


def test_a_scheduler_whose_clock_is_a_minute_behind_repeats_no_backup(admin):
    wait = scheduling.set_plan(user=admin, backups="daily").backup_due_at - timezone.now()
    for offset in (wait, wait - timedelta(minutes=1), wait):
        with clock_ahead(offset):
            scheduling.start_due_backup()
        Job.objects.update(state="succeeded")
    assert Job.objects.count() == 1


def test_a_heartbeat_from_next_year_keeps_no_worker_alive_and_holds_no_job(db):
    job = enqueue(made_up("import"))
    with clock_ahead():
        Worker.objects.create(name="gone", queue="general", seen_at=timezone.now())
        claim_next("general", "gone", {})
    recover_abandoned()
    job.refresh_from_db()
    assert (job.state, Worker.objects.alive().count()) == ("queued", 0)
