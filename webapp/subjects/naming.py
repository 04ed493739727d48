"""Models, versions and reports keep the label names of their day; the subject's labels move on."""

from django.utils.translation import gettext as _

from mlcore.datasets.labels import label_key
from webapp.subjects.models import Subject


class TodaysLabels:
    def __init__(self, subject: Subject) -> None:
        self.labels = subject.labels_by_key()

    def name(self, former: str) -> str:
        label = self.labels.get(label_key(former))
        return label.name if label else former

    def shown(self, former: str) -> str:
        """The former name follows where it differs, which tells apart labels that have been merged."""
        label = self.labels.get(label_key(former))
        if label is None or label_key(label.name) == label_key(former):
            return str(label or former)
        return _("%(label)s (was %(former)s)") % {"label": label, "former": former}
