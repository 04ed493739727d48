"""Removing the stored files of a record that is deleted.

No sweep removes a file for being unknown, since a database that was set aside may name it. So the transaction
that deletes a record notes its files in a job, which outlasts a crash.
"""

import errno
from collections.abc import Iterable

from django.core.files.storage import default_storage
from django.db import transaction

from webapp.jobs import payloads
from webapp.jobs.models import Job, State
from webapp.jobs.sending import enqueue


def discard_files(names: Iterable[str]) -> None:
    """The files go once the present transaction commits. A folder may follow its files in `names`."""
    if listed := list(names):
        job = enqueue(payloads.DiscardFiles(names=listed), cancellable=False)
        transaction.on_commit(lambda: _discard_at_once(job), robust=True)


def _discard_at_once(job: Job) -> None:
    """Room on a full disk should not have to wait for a worker."""
    remove_files(payloads.DiscardFiles(**job.payload).names)
    Job.objects.filter(pk=job.pk, state=State.QUEUED).delete()


def remove_files(names: Iterable[str]) -> None:
    """A folder among the names goes only if it is empty."""
    for name in names:
        try:
            default_storage.delete(name)
        except OSError as error:
            if error.errno != errno.ENOTEMPTY:
                raise
