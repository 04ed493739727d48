"""Adding or changing a farm."""

from django.db import transaction

from webapp.accounts.models import Farm
from webapp.scouting.local_days import recount_days


@transaction.atomic
def save_farm(farm: Farm) -> None:
    has_new_zone = Farm.objects.filter(pk=farm.pk).exclude(time_zone=farm.time_zone).exists()
    farm.save()
    if has_new_zone:
        recount_days(farm)
