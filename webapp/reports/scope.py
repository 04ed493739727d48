"""Which observations and visits a report covers."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from webapp.accounts.models import Farm, User
from webapp.fields.filters import DATE
from webapp.fields.models import Field, Visit
from webapp.fields.visits import EARLIEST_DAY
from webapp.reports.figures import Figure, Named, ReportLabel
from webapp.scouting.models import Observation
from webapp.subjects.models import Subject

DEFAULT_WEEKS = 12
MAX_YEARS = 20
NO_FIELD = "null"


def having(label: int, reviewed: bool) -> dict[str, Any]:
    """The filters for a label's confirmed observations, or for those that only the model is sure of."""
    return {"label": label} if reviewed else {"status": "unreviewed", "diagnosed": label, "sure": "true"}


@dataclass(frozen=True)
class Scope:
    user: User
    subject: Subject
    farm: Farm | None
    field: Field | None
    since: date
    until: date

    def history(self) -> QuerySet[Observation]:
        """The observations of any day."""
        places = {name: place for name, place in [("farm", self.farm), ("field", self.field)] if place}
        return Observation.objects.visible_to(self.user).filter(subject=self.subject, **places)

    def observations(self) -> QuerySet[Observation]:
        return self.history().filter(day__range=(self.since, self.until))

    def visit_history(self) -> QuerySet[Visit]:
        return Visit.objects.filter(subject=self.subject, field__in=self.fields())

    def visits(self) -> QuerySet[Visit]:
        return self.visit_history().filter(day__range=(self.since, self.until))

    def fields(self) -> QuerySet[Field]:
        fields = Field.objects.visible_to(self.user)
        fields = fields.filter(farm=self.farm) if self.farm else fields
        return fields.filter(pk=self.field.pk) if self.field else fields

    @cached_property
    def field_names(self) -> dict[int, Named]:
        """Two farms may each have a North field, so with several in view their names are added."""
        rows = self.fields().values_list("pk", "name", "farm__name")
        several = len({farm for _pk, _name, farm in rows}) > 1
        return {pk: Named(id=pk, name=f"{farm} · {name}" if several else name) for pk, name, farm in rows}

    @cached_property
    def labels(self) -> dict[int, ReportLabel]:
        return {
            label.pk: ReportLabel(
                id=label.pk, name=str(label), healthy=label.healthy, notifiable=label.notifiable
            )
            for label in self.subject.labels.all()
        }

    def query(self, **narrower: Any) -> str:
        """The filters for lists of observations and of visits. None lifts one."""
        filters = {
            "subject": self.subject.slug,
            "farm": self.farm and self.farm.pk,
            "field": self.field and self.field.pk,
            "since": self.since,
            "until": self.until,
        } | narrower
        return urlencode({name: value for name, value in filters.items() if value is not None})

    def figure(self, count: int, **narrower: Any) -> Figure:
        return Figure(count=count, query=self.query(**narrower))


class ScopeForm(forms.Form):
    """Anything may be left out: then it is the subject last observed, on every farm, for twelve weeks."""

    subject = forms.ModelChoiceField(
        Subject.objects.all(), label=_("Subject"), to_field_name="slug", empty_label=None, required=False
    )
    farm = forms.ModelChoiceField(Farm.objects.none(), label=_("Farm"), empty_label=_("All"), required=False)
    field = forms.ModelChoiceField(
        Field.objects.none(), label=_("Field"), empty_label=_("All"), required=False
    )
    since = forms.DateField(label=_("From"), widget=DATE, required=False)
    until = forms.DateField(label=_("To"), widget=DATE, required=False)

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data.copy())
        self.user = user
        choices: dict[str, Any] = self.fields
        choices["farm"].queryset = user.visible_farms()
        choices["field"].queryset = Field.objects.visible_to(user).defer("boundary")

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        farm, field = given["farm"], given["field"]
        if field and farm and field.farm != farm:
            raise forms.ValidationError(_("That field is on another farm."))
        farm = farm or (field and field.farm)
        subject = given["subject"] or self.latest_subject(farm, field)
        if subject is None:
            raise forms.ValidationError(_("There is no subject to report on yet."))
        since, until = self.period([farm] if farm else self.user.visible_farms())
        self.scope = Scope(self.user, subject, farm, field, since, until)
        # The form shows what was chosen for its blanks.
        shown: Any = self.data
        shown.update({"subject": subject.slug, "farm": farm and farm.pk, "since": since, "until": until})

    def latest_subject(self, farm: Farm | None, field: Field | None) -> Subject | None:
        observations, visits = Observation.objects.visible_to(self.user), Visit.objects.visible_to(self.user)
        if field:
            observations, visits = observations.filter(field=field), visits.filter(field=field)
        elif farm:
            observations, visits = observations.filter(farm=farm), visits.filter(field__farm=farm)
        latest = observations.order_by("-created_at").first() or visits.order_by("-day").first()
        return latest.subject if latest else Subject.objects.first()

    def period(self, farms: Any) -> tuple[date, date]:
        today = max((timezone.localdate(timezone=farm.zone) for farm in farms), default=timezone.localdate())
        since, until = self.cleaned_data["since"], self.cleaned_data["until"] or today
        if min(since or until, until) < EARLIEST_DAY or until.year > today.year + MAX_YEARS:
            raise forms.ValidationError(_("Check the years of the period."))
        since = since or until - timedelta(days=until.weekday(), weeks=DEFAULT_WEEKS - 1)
        if since > until:
            raise forms.ValidationError(_("The period ends before it starts."))
        if until.year - since.year > MAX_YEARS:
            raise forms.ValidationError(_("A report covers at most %d years.") % MAX_YEARS)
        return since, until

    def offer_fields(self) -> None:
        """Once a farm is chosen, the list of fields is that farm's."""
        names = replace(self.scope, field=None).field_names
        self.fields["field"].widget.choices = [
            ("", _("All")),
            *((pk, field.name) for pk, field in names.items()),
        ]
