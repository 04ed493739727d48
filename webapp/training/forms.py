"""The forms for runs and studies, whose fields come from the catalogue, and for schedules and uploads."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from mlcore.catalogue import METHODS
from mlcore.errors import Refusal
from mlcore.training.recipe import Recipe
from mlcore.training.search import MOST_RUNS, suggested_values
from webapp.training.models import Schedule, Study
from webapp.training.recipes import MAX_SEED
from webapp.training.scheduling import EDITABLE
from webapp.training.studies import MAX_SEEDS, USUAL_RUNS
from webapp.ui.concurrent_edits import MergingForm

SETTING = "set-"


def _setting_field(name: str, schema: Mapping[str, Any], initial: object) -> forms.Field:
    """Left empty, it keeps the preset's value. The catalogue has the last word on what is valid."""
    common: dict[str, Any] = {
        "label": name.replace("_", " ").capitalize(),
        "help_text": _(schema.get("description", "")),
        "initial": initial,
        "required": False,
    }
    if schema.get("type") == "boolean":
        return forms.ChoiceField(choices=[("False", _("No")), ("True", _("Yes"))], **common)
    if "enum" in schema:
        return forms.ChoiceField(choices=[(value, value) for value in schema["enum"]], **common)
    if field := {"integer": forms.IntegerField, "number": forms.FloatField}.get(schema.get("type", "")):
        return field(min_value=schema.get("minimum"), max_value=schema.get("maximum"), **common)
    return forms.CharField(max_length=schema.get("maxLength"), **common)


class RecipeForm(forms.Form):
    method = forms.ChoiceField(label=_("Method"), choices=[(name, name) for name in METHODS])
    preset = forms.ChoiceField(label=_("Preset"), widget=forms.RadioSelect, required=False)
    seed = forms.IntegerField(
        label=_("Seed"),
        min_value=0,
        max_value=MAX_SEED,
        required=False,
        help_text=_("Another seed shows how much of a result is chance."),
    )

    def __init__(self, data: QueryDict | None, start: Recipe) -> None:
        """Shows the method and preset of `data`, or with none the whole of `start`."""
        name, preset = (data.get("method", ""), data.get("preset")) if data else (start.method, start.preset)
        self.entry = METHODS.get(str(name), METHODS[Recipe.method])
        self.chosen_preset = str(preset) if preset in self.entry.presets else Recipe.preset
        super().__init__(
            data, initial={"method": self.entry.name, "preset": self.chosen_preset, "seed": start.seed}
        )
        texts = {"tuned": _("Tuned: our best recipe"), "paper": _("Paper: the recipe as published")}
        self.set_choices("preset", [(each, texts.get(each, each)) for each in self.entry.presets])
        values = self.entry.configure(self.chosen_preset).model_dump() | start.settings
        for setting, schema in self.entry.describe()["settings"].items():
            self.fields[SETTING + setting] = _setting_field(setting, schema, values[setting])

    def set_choices(self, name: str, choices: list[tuple[str, Any]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    @property
    def setting_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(SETTING)]

    @property
    def recipe(self) -> Recipe:
        settings = {
            name.removeprefix(SETTING): value
            for name, value in self.cleaned_data.items()
            if name.startswith(SETTING) and value not in (None, "")
        }
        return Recipe(self.entry.name, self.chosen_preset, settings, seed=self.cleaned_data.get("seed") or 0)

    def clean(self) -> None:
        try:
            self.entry.configure(self.chosen_preset, self.recipe.settings)
        except Refusal as error:
            raise forms.ValidationError(str(error)) from None


class RunForm(RecipeForm):
    keep_back = forms.BooleanField(
        label=_("Only try it: do not let it go live by itself"),
        required=False,
    )


class StudyForm(RecipeForm):
    kind = forms.ChoiceField(
        label=_("Study"),
        choices=[
            (Study.Kind.ABLATION, _("Ablation: change one setting and keep the rest")),
            (Study.Kind.SEARCH, _("Random search: draw settings around the preset")),
        ],
        initial=Study.Kind.ABLATION,
        widget=forms.RadioSelect,
    )
    setting = forms.ChoiceField(label=_("Setting to vary"), required=False)
    values = forms.CharField(
        label=_("Values"),
        required=False,
        max_length=2000,
        help_text=_("Separated by commas. Where the setting lists values, leave it empty for those."),
    )
    runs = forms.IntegerField(
        label=_("Sets of settings to try"),
        min_value=2,
        max_value=MOST_RUNS,
        initial=USUAL_RUNS,
        required=False,
        help_text=_("Settings that you change below stay as you set them."),
    )
    seeds = forms.IntegerField(
        label=_("Seeds for each"),
        min_value=1,
        max_value=MAX_SEEDS,
        initial=1,
        required=False,
        help_text=_("Three or more tell a real gain from chance."),
    )

    def __init__(self, data: QueryDict | None, start: Recipe) -> None:
        super().__init__(data, start)
        suggested = suggested_values(self.entry.name)
        listed = {name: f"{name} ({', '.join(map(str, values))})" for name, values in suggested.items()}
        self.set_choices(
            "setting",
            list(
                (listed | {name: listed.get(name, name) for name in self.entry.settings.model_fields}).items()
            ),
        )

    @property
    def plan(self) -> dict[str, Any]:
        given = {name: self.cleaned_data[name] for name in ("kind", "setting", "runs", "seeds")}
        values = self.cleaned_data["values"].replace(",", " ").split()
        return {name: value for name, value in given.items() if value} | {"values": values}


class ScheduleForm(MergingForm, forms.ModelForm):
    class Meta:
        model = Schedule
        fields = [name for name in EDITABLE if name != "paused"]
        widgets = {"rhythm": forms.RadioSelect, "at": forms.TimeInput({"type": "time"}, "%H:%M")}
        help_texts = {"weekday": ""}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Each is shown for some rhythms only, and a hidden field must not block the form.
        for name in ("weekday", "at", "new_labels", "time_zone"):
            self.fields[name].required = False

    def clean(self) -> None:
        super().clean()
        for name in ("weekday", "at", "new_labels", "time_zone"):
            if self.cleaned_data.get(name, 0) in (None, ""):
                self.cleaned_data[name] = getattr(self.instance, name)
