import pytest
from django.utils import timezone

from mlcore.progress import Progress
from mlcore.training.recipe import Recipe
from tests.fixtures.work import stored_photo
from webapp.jobs import payloads
from webapp.jobs.claims import claim_next
from webapp.jobs.models import Interrupted, Job, Worker
from webapp.photos.models import CachedResult, stored_sample
from webapp.storage.home import place
from worker import shared_embedding


@pytest.fixture
def share(db, monkeypatch):
    """share(where, on_start) shares six photos in threes with a train worker at that place."""
    monkeypatch.setattr(shared_embedding, "SHARE", 3)
    samples = [stored_sample(stored_photo(seed).digest) for seed in range(6)]

    def run(where, on_start):
        Worker.objects.create(name="helper", queue="train", place=where, seen_at=timezone.now())
        progress = Progress()
        progress.stage = lambda *_: on_start()
        shared_embedding.share_embedding(Job(queue="general", worker="me"), samples, Recipe("fast"), progress)

    return run


def test_a_worker_does_the_shares_that_nobody_took_and_waits_for_none(share):
    share("elsewhere", lambda: claim_next("train", "helper", {}))
    taken = Job.objects.get(state="running")
    assert (Job.objects.count(), CachedResult.objects.count()) == (1, 3)
    shared_embedding.embed_share(payloads.Embed(**taken.payload), Progress())
    assert CachedResult.objects.count() == 6


def test_a_cancelled_run_withdraws_its_shares(share):
    def cancel():
        raise Interrupted

    with pytest.raises(Interrupted):
        share("elsewhere", cancel)
    assert not Job.objects.exists()


def test_workers_on_one_processor_do_not_share(share):
    share(place(), pytest.fail)
    assert not CachedResult.objects.exists()
