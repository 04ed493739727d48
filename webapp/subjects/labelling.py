"""Adding, renaming, merging and deleting labels, so that every name a label has had still finds it."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db import models, transaction
from django.utils.translation import gettext as _

from mlcore.batches import batched
from mlcore.datasets.labels import label_key, tidy
from mlcore.errors import Refusal
from webapp.accounts.models import User, audit
from webapp.subjects.models import Label, Subject
from webapp.subjects.naming import TodaysLabels

INHERITED = ("scientific_name", "eppo_code", "advice", "incidence_threshold", "angle")
MARKS = ("healthy", "notifiable")


def _check_name(subject: Subject, name: str, own: Label | None = None) -> None:
    if not tidy(name):
        raise Refusal(_("A label needs a name."))
    holder = TodaysLabels(subject).find(name)
    if holder is None or holder == own:
        return
    if label_key(holder.name) == label_key(name):
        raise Refusal(_("There is a label called “%s” already.") % holder.name)
    raise Refusal(
        _("“%(name)s” is a former name of “%(holder)s”, and older models still use it. Choose another.")
        % {"name": name, "holder": holder.name}
    )


@transaction.atomic
def add_label(*, subject: Subject, name: str) -> Label:
    subject.lock()
    _check_name(subject, name)
    return subject.label_named(name)


@transaction.atomic
def save_label(*, label: Label) -> None:
    """Store a label's changed fields. Its former name becomes an alias."""
    label.subject.lock()
    stored = _still_there(label)
    if label.name != stored.name:
        _check_name(label.subject, label.name, label)
    label.name, label.eppo_code = tidy(label.name), label.eppo_code.upper()
    label.translated_names = _filled(label.translated_names)
    label.translated_advice = _filled(label.translated_advice)
    label.aliases = _aliases_for(label, [*stored.aliases, stored.name])
    label.save()


def _filled(texts: dict[str, str]) -> dict[str, str]:
    return {language: text for language, text in texts.items() if text}


def _still_there(label: Label) -> Label:
    if stored := Label.objects.filter(pk=label.pk).first():
        return stored
    raise Refusal(_("The label “%s” has just been merged or deleted.") % label.name)


def _aliases_for(label: Label, names: list[str]) -> list[str]:
    spellings = {label_key(name): name for name in names}
    return [name for key, name in spellings.items() if key != label_key(label.name)]


@transaction.atomic
def merge_labels(*, label: Label, into: Label, user: User) -> Label:
    """Whatever had `label` gets `into`, which also inherits the particulars that it lacks."""
    if label == into or label.subject_id != into.subject_id:
        raise Refusal(_("Choose another label of the same subject."))
    label.subject.lock()
    label, into = _still_there(label), _still_there(into)
    _check_marks(label, into)
    _check_marks(into, label)
    for link in _links_to_labels():
        _repoint(link, label, into)
    if into.advice in ("", label.advice):  # Otherwise they translate the advice that is being dropped.
        into.translated_advice = label.translated_advice | into.translated_advice
    for field in INHERITED:
        if getattr(into, field) in ("", None):
            setattr(into, field, getattr(label, field))
    for mark in MARKS:
        setattr(into, mark, getattr(into, mark) or getattr(label, mark))
    into.aliases = _aliases_for(into, [*into.aliases, *label.aliases, label.name])
    into.save()
    audit(user, "merged labels", f"{label.subject}: {label.name} into {into.name}")
    label.delete()
    return into


def _check_marks(one: Label, other: Label) -> None:
    """A merged label has the marks of both, and a healthy one would silence a disease's alerts."""
    if one.healthy and not other.healthy and (other.notifiable or other.incidence_threshold is not None):
        raise Refusal(
            _(
                "“%(healthy)s” is marked healthy, but “%(disease)s” is notifiable or has an alert threshold. "
                "Change one of them before you merge them."
            )
            % {"healthy": one.name, "disease": other.name}
        )


def _links_to_labels() -> Iterator[models.ForeignKey]:
    """Of every app, the tables behind many-to-many fields included."""
    for relation in Label._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            yield relation.field


def _repoint(link: models.ForeignKey, label: Label, into: Label) -> None:
    """A row that would repeat another is deleted, once the other has had the chance to `absorb` it."""
    rows: models.Manager[Any] = link.model._base_manager
    moving, settled = rows.filter(**{link.name: label}), rows.filter(**{link.name: into})
    for others in _unique_with(link):
        twins = settled.filter(**{name: models.OuterRef(name) for name in others})
        repeats = moving.filter(models.Exists(twins))
        if hasattr(link.model, "absorb"):
            for row in list(repeats):
                settled.get(**{name: getattr(row, name) for name in others}).absorb(row)
        repeats.delete()
    moving.update(**{link.name: into})


def _unique_with(link: models.ForeignKey) -> list[list[str]]:
    """For each uniqueness rule that involves the link, its other fields."""
    meta = link.model._meta
    rules = [*meta.unique_together, *(rule.fields for rule in meta.total_unique_constraints)]
    return [[name for name in rule if name != link.name] for rule in rules if link.name in rule]


def is_used(label: Label) -> bool:
    return any(
        link.model._base_manager.filter(**{link.name: label}).exists()
        for link in _links_to_labels()
        if link.model._meta.auto_created or link.remote_field.on_delete in (models.PROTECT, models.RESTRICT)
    )


@transaction.atomic
def delete_label(*, label: Label, user: User) -> None:
    label.subject.lock()
    if is_used(label := _still_there(label)):
        raise Refusal(
            _("“%s” has photos (perhaps removed ones), diagnoses or reviews. Merge it into another label.")
            % label.name
        )
    audit(user, "deleted label", f"{label.subject}: {label.name}")
    label.delete()


def drop_unused_labels(subject: Subject, pks: Iterable[int]) -> None:
    """Of labels that an upload made, those that nobody has used or written advice for since."""
    for batch in batched(pks):
        for label in subject.labels.filter(pk__in=batch, advice="", translated_advice={}):
            if not is_used(label):
                label.delete()


def revive_label(subject: Subject, pk: int) -> Label:
    """The label with that id, made again if it was deleted. One that has taken its name stands for it."""
    if not (deleted := subject.deleted_labels.filter(pk=pk).first()):
        return subject.labels.get(pk=pk)
    today = TodaysLabels(subject)
    if holder := today.find(deleted.values["name"]):
        return holder
    aliases = [name for name in deleted.values["aliases"] if not today.find(name)]
    label = subject.labels.create(pk=pk, **deleted.values | {"aliases": aliases})
    deleted.delete()
    return label
