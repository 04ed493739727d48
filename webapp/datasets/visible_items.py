"""From digests to the items through which a user may see their photos."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from webapp.accounts.models import User
from webapp.datasets.models import Item, ItemQuerySet
from webapp.subjects.models import Subject


def _by_digest(items: ItemQuerySet, user: User) -> dict[str, Item]:
    """Of a photo's items, a kept one goes before a removed one, and then the oldest."""
    visible = items.visible_to(user).select_related("label").order_by("-state", "-pk")
    return {item.photo_id: item for item in visible}


def with_items(user: User, subject: Subject, rows: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Each row with an `item` in place of its `digest`: None where the photo is deleted or another farm's.

    The rows tell of the past, so a photo that has since been removed or disputed still shows.
    """
    copies = [dict(row) for row in rows]
    items = _by_digest(subject.items.arrived().filter(photo__in=[row["digest"] for row in copies]), user)
    for row in copies:
        row["item"] = items.get(row.pop("digest"))
    return copies


def similar_items(user: User, subject: Subject, digests: Sequence[str], limit: int) -> list[Item]:
    """In the order of `digests`. They stand as examples of their labels, so none is removed or disputed."""
    copies = subject.items.kept().filter(photo__in=digests)
    labels = Counter(digest for digest, _label in copies.values_list("photo", "label").distinct())
    items = _by_digest(copies, user)
    return [items[each] for each in dict.fromkeys(digests) if each in items and labels[each] == 1][:limit]
