"""Storing an edited label."""

from django.db import transaction

from mlcore.datasets.labels import tidy
from webapp.scouting.urgency import reorder_queue
from webapp.subjects.label_lifecycle import check_name, still_there
from webapp.subjects.models import Label


@transaction.atomic
def save_label(*, label: Label) -> None:
    """Store a label's changed fields. Its former name becomes an alias."""
    label.subject.lock()
    stored = still_there(label)
    if label.name != stored.name:
        check_name(label.subject, label.name, label)
    label.name, label.eppo_code = tidy(label.name), label.eppo_code.upper()
    label.translated_names = _filled(label.translated_names)
    label.translated_advice = _filled(label.translated_advice)
    label.set_aliases([*stored.aliases, stored.name])
    label.save()
    if label.notifiable != stored.notifiable:
        reorder_queue(label.subject_id)


def _filled(texts: dict[str, str]) -> dict[str, str]:
    return {language: text for language, text in texts.items() if text}
