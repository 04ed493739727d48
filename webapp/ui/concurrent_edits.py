"""A form that was opened earlier must not undo what was saved since.

The page carries the values that it was opened with. When it comes back, a three-way merge of those, the
typed values and the stored ones replaces the form's data, and the form is then validated as usual.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core import signing
from django.core.exceptions import ObjectDoesNotExist
from django.db import models, transaction
from django.http import Http404, HttpRequest, QueryDict
from django.template.loader import render_to_string
from django.utils.datastructures import MultiValueDict
from django.utils.functional import cached_property
from django.utils.translation import gettext as _

OPENED = "opened"
Texts = list[str]  # What a browser sends under one field's name.


@contextmanager
def editing_row(request: HttpRequest, row: models.Model | None) -> Iterator[None]:
    """Make, validate and save the form in this block. A write finds `row` read afresh and locked."""
    if request.method in ("GET", "HEAD"):
        yield
        return
    request.POST  # noqa: B018 (Reads the body, so that a slow sender holds no lock.)
    with transaction.atomic():
        if row is not None and not row._state.adding:
            try:
                row.refresh_from_db(from_queryset=row._meta.base_manager.select_for_update(no_key=True))
            except ObjectDoesNotExist:
                raise Http404 from None
        yield


class MergingForm(forms.BaseForm):
    """Its initial values must be the stored ones. A template that draws it field by field draws `opened`."""

    # Groups of fields that are ways to give one value.
    same_value: Sequence[Collection[str]] = ()
    conflicts: Sequence[forms.BoundField] = ()

    def opened(self) -> str:
        """Data that came back has been merged, so a redrawn form starts from what is stored now."""
        values = {field.name: _stored(field) for field in self if not field.field.disabled}
        context = {
            "name": self.add_prefix(OPENED),
            "values": signing.dumps(values, salt=OPENED, compress=True),
            "conflicts": self.conflicts if self.errors else (),
        }
        return render_to_string("parts/opened.html", context)

    @cached_property
    def changed_data(self) -> list[str]:
        """The fields that this person changed, and that differ from what is stored."""
        enabled = [field for field in self if not field.field.disabled]
        return [field.name for field in enabled if _differ(field, _typed(field), _stored(field))]

    def full_clean(self) -> None:
        errors = self._merge() if self._edits_stored_values() else {}
        super().full_clean()
        self.conflicts = [self[name] for name in errors if name]
        for name, error in errors.items():
            self.add_error(name, error)

    def _edits_stored_values(self) -> bool:
        is_new = isinstance(self, forms.BaseModelForm) and self.instance._state.adding
        return self.add_prefix(OPENED) in self.data and not is_new

    def _merge(self) -> dict[str | None, str]:
        """Replaces the data, and returns the errors that stop this save."""
        try:
            opened = signing.loads(self.data[self.add_prefix(OPENED)], salt=OPENED)
        except signing.BadSignature:
            return {None: _("This page was out of date. Check the values and save again.")}
        known = [field for field in self if field.name in opened]
        opened |= self._saved_from_this_page(known)
        ours = [field for field in known if _differ(field, _typed(field), opened[field.name])]
        theirs = [field for field in known if _differ(field, _stored(field), opened[field.name])]
        errors: dict[str | None, str] = {
            field.name: error for field in ours if (error := self._conflict(field, theirs))
        }
        merged = MultiValueDict(dict(self.data.lists()))  # type: ignore[attr-defined]
        for field in self:
            texts = _merged(field, opened[field.name]) if field in ours else _stored(field)
            merged.setlist(field.html_name, texts)
        self.data = merged
        return errors

    def _saved_from_this_page(self, fields: list[forms.BoundField]) -> dict[str, Texts]:
        """What the page sent before the person came back to it, where that is stored. See resending.js."""
        sent = QueryDict(self.data.get(self.add_prefix(f"{OPENED}-sent")))
        if not sent:
            return {}
        earlier = {
            field: _texts(field, field.field.widget.value_from_datadict(sent, self.files, field.html_name))
            for field in fields
        }
        return {
            field.name: texts for field, texts in earlier.items() if not _differ(field, texts, _stored(field))
        }

    def _conflict(self, field: forms.BoundField, theirs: list[forms.BoundField]) -> str | None:
        if _is_multiple(field) or not _differ(field, _typed(field), _stored(field)):
            return None
        if field.field.disabled:
            return _("This can no longer be changed.")
        group = next((names for names in self.same_value if field.name in names), [field.name])
        rivals = [each for each in theirs if each.name in group]
        if not rivals:
            return None
        values = [_in_words(each) if each is field else f"{each.label}: {_in_words(each)}" for each in rivals]
        return _("After you opened this page, this was changed to: %s") % ", ".join(values)


def _is_multiple(field: forms.BoundField) -> bool:
    return isinstance(field.field, forms.MultipleChoiceField | forms.ModelMultipleChoiceField)


def _texts(field: forms.BoundField, value: Any) -> Texts:
    if isinstance(field.field.widget, forms.CheckboxInput):
        return ["on"] if value else []
    if _is_multiple(field):
        return [str(each) for each in value or ()]
    return ["" if value is None else str(value)]


def _typed(field: forms.BoundField) -> Texts:
    return _texts(field, field.data)


def _stored(field: forms.BoundField) -> Texts:
    value = field.field.prepare_value(field.initial)
    if not isinstance(field.field, forms.ChoiceField | forms.BooleanField):
        value = field.field.widget.format_value(value)
    return _texts(field, value)


def _merged(field: forms.BoundField, opened: Texts) -> Texts:
    """In a list of choices, each tick is a value of its own."""
    if not _is_multiple(field):
        return _typed(field)
    before, typed = set(opened), set(_typed(field))
    return sorted((set(_stored(field)) - (before - typed)) | (typed - before))


def _differ(field: forms.BoundField, one: Texts, other: Texts) -> bool:
    return {_meaning(field, text) for text in one} != {_meaning(field, text) for text in other}


def _meaning(field: forms.BoundField, text: str) -> object:
    """60 is 60.0. A browser rewrites line breaks, and drops them from a box of one line."""
    if isinstance(field.field, forms.ChoiceField):
        return text
    line_break = "\n" if isinstance(field.field.widget, forms.Textarea) else ""
    try:
        return field.field.to_python(re.sub(r"\r\n?|\n", line_break, text))
    except forms.ValidationError:
        return text


def _in_words(field: forms.BoundField) -> str:
    """The stored value."""
    widget, texts = field.field.widget, _stored(field)
    if isinstance(widget, forms.CheckboxInput):
        return _("Yes") if texts else _("No")
    if isinstance(widget, forms.Select | forms.RadioSelect):
        texts = [str(option["label"]) for option in widget.options(field.name, texts) if option["selected"]]
    return ", ".join(texts) or _("(empty)")
