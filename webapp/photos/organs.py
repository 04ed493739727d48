"""Organ tags. The usual ones are stored in English, so that they mean one thing to everyone."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

ORGANS = {
    "leaf": _("leaf"),
    "stem": _("stem"),
    "flower": _("flower"),
    "fruit": _("fruit"),
    "root": _("root"),
    "seed": _("seed"),
    "whole plant": _("whole plant"),
}


def organ_name(tag: str) -> str:
    """In the reader's language."""
    return str(ORGANS.get(tag, tag))


def _organ_tag(name: str) -> str:
    return next((tag for tag in ORGANS if organ_name(tag) == name), name)


class OrganField(forms.CharField):
    """Shows and takes a name, and gives its tag. `scouting/organs.html` suggests the usual ones."""

    widget = forms.TextInput({"list": "organs", "autocapitalize": "none"})

    def prepare_value(self, value: Any) -> Any:
        return value and organ_name(value)

    def to_python(self, value: Any) -> str:
        return _organ_tag(super().to_python(value) or "")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.to_python(initial), data)
