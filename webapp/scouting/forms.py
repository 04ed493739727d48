"""What a person says about an observation."""

import re
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from webapp.scouting.editing import EDITABLE
from webapp.scouting.models import Observation
from webapp.scouting.severity import class_choices
from webapp.scouting.whereabouts import validate_time

ORGANS = {
    "leaf": _("leaf"),
    "stem": _("stem"),
    "flower": _("flower"),
    "fruit": _("fruit"),
    "root": _("root"),
    "seed": _("seed"),
    "whole plant": _("whole plant"),
}


class DetailsForm(forms.ModelForm):
    severity_class = forms.TypedChoiceField(
        label=_("Or its Horsfall-Barratt class"),
        choices=[("", _("Not rated")), *class_choices()],
        coerce=int,
        empty_value=None,
        required=False,
    )

    class Meta:
        model = Observation
        fields = ["note", "organ", "growth_stage", "severity", "severity_class"]
        widgets = {
            "organ": forms.TextInput({"list": "organs", "autocapitalize": "none"}),
            "growth_stage": forms.NumberInput({"max": 999, "inputmode": "numeric"}),
            "severity": forms.NumberInput({"min": 0, "max": 100, "inputmode": "decimal"}),
            "note": forms.Textarea({"rows": 3}),
        }
        help_texts = {"severity": _("Your own rating of the share that is diseased.")}


class EditForm(DetailsForm):
    """Use it in the farm's time zone."""

    taken_at = forms.DateTimeField(
        label=_("Taken"),
        validators=[validate_time],
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
    )

    class Meta(DetailsForm.Meta):
        fields = EDITABLE
        labels = {"subject": _("Subject"), "field": _("Field")}

    def __init__(self, data: QueryDict | None, instance: Observation) -> None:
        # As a browser sends them back, so that saving the form untouched changes nothing.
        initial = {
            "taken_at": instance.taken_at.replace(second=0, microsecond=0),
            "note": re.sub(r"\r\n?|\n", "\r\n", instance.note),
        }
        super().__init__(data, instance=instance, initial=initial)
        self.fields["field"].queryset = instance.farm.fields.all()  # type: ignore[attr-defined]
        self.fields["field"].empty_label = _("No field")  # type: ignore[attr-defined]
        self.fields["subject"].disabled = bool(instance.outcome)

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}
