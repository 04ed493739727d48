"""Who may be told about a farm."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from webapp.accounts.models import Farm, Role, User

EVERYWHERE = Q(role=Role.ADMIN) | Q(role=Role.AGRONOMIST, all_farms=True)


def people_with_access(farm: Farm) -> QuerySet[User]:
    """The inverse of `User.visible_farms`."""
    return User.objects.filter(EVERYWHERE | Q(pk__in=farm.members.values("pk")), is_active=True)


def people_by_farm(farms: Collection[int]) -> dict[int, set[int]]:
    """As `people_with_access`, by ids, for many farms in two queries."""
    active = User.objects.filter(is_active=True)
    everywhere = set(active.filter(EVERYWHERE).values_list("pk", flat=True))
    people = {farm: set(everywhere) for farm in farms}
    for farm, user in active.filter(farms__in=farms).values_list("farms", "pk"):
        people[farm].add(user)
    return people
