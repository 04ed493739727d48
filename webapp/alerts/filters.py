import django_filters as filters
from django.utils.translation import gettext_lazy as _
from django_filters.rest_framework import FilterSet

from webapp.accounts.models import Farm
from webapp.alerts.models import Alert, Kind, Source


class AlertFilter(FilterSet):
    farm = filters.ModelChoiceFilter(
        label=_("Farm"),
        queryset=lambda request: request.user.visible_farms() if request else Farm.objects.none(),
        empty_label=_("Any"),
    )
    kind = filters.ChoiceFilter(label=_("Kind"), choices=Kind.choices, empty_label=_("Any"))
    source = filters.ChoiceFilter(label=_("Evidence"), choices=Source.choices, empty_label=_("Any"))

    class Meta:
        model = Alert
        fields: list[str] = []
