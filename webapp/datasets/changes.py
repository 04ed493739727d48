"""What differs between two versions of a dataset."""

from collections import Counter
from dataclasses import dataclass, replace

from django.db import models
from django.utils.translation import gettext_lazy as _

from webapp.accounts.models import User
from webapp.datasets.models import Item, Member, Version
from webapp.subjects.models import Subject


class ChangeKind(models.TextChoices):
    ADDED = "added", _("Added")
    REMOVED = "removed", _("Removed")
    RELABELLED = "relabelled", _("Relabelled")
    RENAMED = "renamed", _("Label renamed")
    LEAKING = "leaking", _("Left the score as a leak")
    RETURNED = "returned", _("Back in the score")
    ORGAN = "organ", _("Organ changed")


@dataclass(frozen=True, slots=True)
class Change:
    kind: ChangeKind
    digest: str | None
    """None for a tombstone."""
    before: str
    """The label, or for an organ change the organ; likewise `after`."""
    after: str
    split: str
    item: Item | None = None

    @property
    def title(self) -> str:
        return str(self.kind.label)

    @property
    def deleted(self) -> bool:
        return self.digest is None


def changes_between(older: Version | None, newer: Version) -> list[Change]:
    """With no older version, every photo is added."""
    since = older.number if older else 0
    gone = older.members().filter(until__lte=newer.number) if older else Member.objects.none()
    before = {member.photo_id or member.pk: member for member in gone.order_by("pk").iterator()}
    found = []
    for member in newer.members().filter(since__gt=since).order_by("pk").iterator():
        if old := before.pop(member.photo_id or member.pk, None):
            found += compare(old, member)
        else:
            found.append(Change(ChangeKind.ADDED, member.photo_id, "", member.label_name, member.split))
    found += [
        Change(ChangeKind.REMOVED, old.photo_id, old.label_name, "", old.split) for old in before.values()
    ]
    order = list(ChangeKind)
    return sorted(found, key=lambda change: order.index(change.kind))


def compare(old: Member, new: Member) -> list[Change]:
    found = []
    if old.label_name != new.label_name:
        kind = ChangeKind.RENAMED if old.label_pk == new.label_pk else ChangeKind.RELABELLED
        found.append((kind, old.label_name, new.label_name))
    if old.leak != new.leak:
        found.append((ChangeKind.LEAKING if new.leak else ChangeKind.RETURNED, "", new.label_name))
    if old.organ != new.organ:
        found.append((ChangeKind.ORGAN, old.organ, new.organ))
    return [Change(kind, new.photo_id, before, after, new.split) for kind, before, after in found]


def summarise(changes: list[Change]) -> list[tuple[Change, int]]:
    """Each sort of change, whatever its photo and split, with its count."""
    return list(Counter(Change(each.kind, "", each.before, each.after, "") for each in changes).items())


def with_items(changes: list[Change], subject: Subject, user: User) -> list[Change]:
    """For one page of changes: adds an item through which the user may see each photo, where there is one."""
    digests = [change.digest for change in changes if change.digest]
    items = {item.photo_id: item for item in subject.items.visible_to(user).filter(photo__in=digests)}
    return [replace(change, item=items.get(change.digest or "")) for change in changes]
