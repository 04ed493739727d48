from typing import Any

from django import forms

from webapp.datasets.editing import Action
from webapp.datasets.models.items import MAX_ORGAN_LENGTH
from webapp.photos.organs import OrganField
from webapp.subjects.models import Label, Subject

MAX_ID = 2**63 - 1


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        each = forms.IntegerField(min_value=1, max_value=MAX_ID)
        return [each.clean(text) for text in value or ()]


class SelectionForm(forms.Form):
    """The ticked rows, or all that the page's filters match."""

    ids = IdsField(required=False)
    everything = forms.BooleanField(required=False)


class EditForm(SelectionForm):
    action = forms.ChoiceField(choices=Action.choices)
    label = forms.ModelChoiceField(Label.objects.none(), required=False)
    organ = OrganField(max_length=MAX_ORGAN_LENGTH, required=False)

    def __init__(self, data: Any, subject: Subject) -> None:
        super().__init__(data)
        self.fields["label"].queryset = subject.labels.all()  # type: ignore[attr-defined]
