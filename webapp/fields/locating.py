"""Which field a position lies in."""

from collections.abc import Iterable

import shapely
from shapely.geometry import shape

from webapp.accounts.models import Farm
from webapp.fields.models import Field


def field_at(farms: Iterable[Farm], latitude: float, longitude: float) -> Field | None:
    """Where boundaries overlap, as a trial plot's does its field's, the smallest wins."""
    around = {}
    for field in Field.objects.filter(farm__in=farms, boundary__isnull=False):
        area = shape(field.boundary)
        if shapely.intersects_xy(area, longitude, latitude):
            around[field] = area.area
    return min(around, key=around.__getitem__, default=None)
