"""Deleting a farm with all that was recorded on it."""

import re

from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext as _

from mlcore.batches import batched
from mlcore.errors import Refusal
from mlcore.progress import Progress
from webapp.accounts.models import Farm, Role, User, audit
from webapp.datasets.deleting import delete_items
from webapp.datasets.models import Item
from webapp.fields.models import Visit
from webapp.jobs.models import Job
from webapp.jobs.sending import enqueue
from webapp.notices.models import Notice
from webapp.photos.storing import release_photos
from webapp.scouting.models import DeletedObservation, ObservationPhoto

DELETE_FARM = "delete_farm"
BATCH = 200
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@transaction.atomic
def request_deletion(*, farm: Farm, user: User, name: str) -> Job:
    """The farm's people lose access at once; a worker does the rest. `name` is typed to confirm."""
    if name != farm.name:
        raise Refusal(_("That is not the farm’s name. Nothing was deleted."))
    if job := Job.objects.active().filter(kind=DELETE_FARM, payload__farm=farm.pk).first():
        return job
    audit(user, "delete farm", f"{farm}: {farm.observations.count()} observations")
    farm.members.clear()
    # Whoever was invited to this farm alone would arrive with none.
    limited = farm.invitation_set.exclude(role=Role.ADMIN).exclude(role=Role.AGRONOMIST, all_farms=True)
    limited.exclude(farms__in=Farm.objects.exclude(pk=farm.pk)).delete()
    title = _("Deleting the farm %s") % farm
    return enqueue(DELETE_FARM, {"farm": farm.pk}, title=title, url=reverse("accounts:people"), user=user)


def empty_farm(farm: Farm, progress: Progress) -> None:
    """In short transactions, so that other farms go on working."""
    progress.stage(_("Deleting observations"), farm.observations.count())
    forget_notices(farm)
    while count := delete_some_observations(farm):
        progress.advance(count)


@transaction.atomic
def remove_farm(farm: Farm) -> None:
    """Takes along whatever arrived while it was being emptied."""
    Farm.objects.select_for_update().filter(pk=farm.pk).first()
    while delete_some_observations(farm):
        pass
    delete_items(items=Item.objects.filter(farm=farm))
    Visit.objects.filter(field__farm=farm).delete()
    farm.delete()


@transaction.atomic
def delete_some_observations(farm: Farm) -> int:
    scouts = dict(farm.observations.select_for_update().values_list("pk", "scout")[:BATCH])
    delete_items(items=Item.objects.filter(observation_id__in=scouts))
    release_photos(ObservationPhoto.objects.filter(observation__in=scouts).values_list("photo", flat=True))
    tombstones = [DeletedObservation(pk=pk, scout_id=scout) for pk, scout in scouts.items()]
    DeletedObservation.objects.bulk_create(tombstones, ignore_conflicts=True)
    farm.observations.filter(pk__in=scouts).delete()
    return len(scouts)


def forget_notices(farm: Farm) -> None:
    """Notices quote comments and alerts. Only the page that they lead to ties them to a farm."""
    for notices in batched(list(Notice.objects.values_list("pk", "url"))):
        named = {pk: found[0] for pk, url in notices if (found := UUID.search(url))}
        own = {str(pk) for pk in farm.observations.filter(pk__in=named.values()).values_list("pk", flat=True)}
        Notice.objects.filter(pk__in=[pk for pk, case in named.items() if case in own]).delete()
    fields = "|".join(map(str, farm.fields.values_list("pk", flat=True))) or "none"
    alerts = Q(url__regex=rf"[?&](farm={farm.pk}|field=({fields}))(&|$)")
    Notice.objects.filter(alerts | Q(url__startswith="/alerts/", text__contains=farm.name)).delete()
