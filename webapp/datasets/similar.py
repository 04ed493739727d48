"""Known photos to show beside a diagnosis."""

from collections.abc import Sequence

from webapp.accounts.models import User
from webapp.datasets.models import Item
from webapp.subjects.models import Subject


def similar_items(user: User, subject: Subject, digests: Sequence[str], limit: int) -> list[Item]:
    """One item for each digest that has one which the user may see, in the order of `digests`."""
    copies = Item.objects.kept().filter(subject=subject, photo__in=digests)
    labels: dict[str, set[int]] = {}
    for digest, label in copies.values_list("photo", "label"):
        labels.setdefault(digest, set()).add(label)
    visible = {
        item.photo_id: item for item in copies.visible_to(user).select_related("label").order_by("-pk")
    }
    agreed = (digest for digest in dict.fromkeys(digests) if len(labels.get(digest, ())) == 1)
    return [visible[digest] for digest in agreed if digest in visible][:limit]
