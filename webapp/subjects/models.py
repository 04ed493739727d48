"""The questions asked of photos, and their answers."""

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from mlcore.datasets.labels import label_key


class Subject(models.Model):
    class Kind(models.TextChoices):
        DISEASE = "disease", _("Disease")
        SPECIES = "species", _("Species")
        ORIENTATION = "orientation", _("Orientation")

    name = models.CharField(_("name"), max_length=100, unique=True)
    slug = models.SlugField(max_length=100, unique=True)
    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.DISEASE)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("subjects:detail", args=[self.slug])

    def labels_by_key(self) -> dict[str, "Label"]:
        """Finds today's label from `label_key` of any name it has had, such as an old model's."""
        return {
            label_key(name): label for label in self.labels.all() for name in (label.name, *label.aliases)
        }

    def label_named(self, name: str) -> "Label":
        """The label with that name or alias, made if there is none."""
        return self.labels_by_key().get(label_key(name)) or self.labels.create(name=name.strip())


class Label(models.Model):
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="labels")
    name = models.CharField(_("name"), max_length=200)
    aliases = models.JSONField(default=list, help_text="Former names, and those of labels merged into it.")
    display_name = models.CharField(_("display name"), max_length=200, blank=True)
    scientific_name = models.CharField(_("scientific name"), max_length=200, blank=True)
    eppo_code = models.CharField(_("EPPO code"), max_length=6, blank=True)
    advice = models.TextField(_("advice"), blank=True)
    healthy = models.BooleanField(_("healthy"), default=False)
    notifiable = models.BooleanField(_("notifiable"), default=False)
    incidence_threshold = models.FloatField(_("alert above this incidence (%)"), null=True, blank=True)
    angle = models.PositiveSmallIntegerField(_("degrees clockwise from upright"), null=True, blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["subject", "name"], name="one_label_per_name")]

    def __str__(self) -> str:
        spaced = " ".join(self.name.replace("_", " ").split())
        return self.display_name or spaced[:1].upper() + spaced[1:]
