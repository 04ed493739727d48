"""Who may be told about a farm."""

from django.db.models import Q, QuerySet

from webapp.accounts.models import Farm, Role, User


def people_with_access(farm: Farm) -> QuerySet[User]:
    """The inverse of `User.visible_farms`."""
    everywhere = Q(role=Role.ADMIN) | Q(role=Role.AGRONOMIST, all_farms=True)
    return User.objects.filter(everywhere | Q(pk__in=farm.members.values("pk")), is_active=True)
