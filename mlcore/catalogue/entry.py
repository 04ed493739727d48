"""What the catalogue says of one method."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from mlcore.errors import TrainingError
from mlcore.i18n import gettext as _

TIMM_NAME = r"^[A-Za-z0-9_]+(\.[A-Za-z0-9_-]+)?$"
"""Without a colon or a slash, timm can take a name for neither a repository nor a folder."""


class Settings(BaseModel):
    """A method's settings: flat fields of bool, int, float, str or Literal, each with a description.

    The training form, the command's help and the API schema are derived from them.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Method:
    name: str
    purpose: str
    """One line that tells an admin when to choose it."""
    module: str
    """Import path of the module with its `fit` and `restore`; see `mlcore.methods.base`."""
    settings: type[Settings]
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=lambda: {"tuned": {}})
    """Each preset's departures from the settings' defaults."""
    whole_network: bool = True
    """False where only a head is fitted, which takes seconds instead of hours."""

    def describe(self) -> dict[str, Any]:
        """The entry as JSON, with the JSON Schema of each setting."""
        return {
            "name": self.name,
            "purpose": self.purpose,
            "presets": {name: dict(changes) for name, changes in self.presets.items()},
            "settings": self.settings.model_json_schema()["properties"],
        }

    def configure(self, preset: str = "tuned", changes: Mapping[str, Any] | None = None) -> Settings:
        """The settings of a preset with the user's changes, which may be given as text."""
        if preset not in self.presets:
            names = {"method": self.name, "preset": preset, "known": ", ".join(self.presets)}
            raise TrainingError(_("%(method)s has no preset “%(preset)s”; it has %(known)s.") % names)
        try:
            return self.settings(**{**self.presets[preset], **(changes or {})})
        except ValidationError as error:
            raise TrainingError(self.explain(error.errors()[0])) from None

    def explain(self, fault: Mapping[str, Any]) -> str:
        """pydantic's own messages are in English alone."""
        name, limits = str(fault["loc"][0]), fault.get("ctx", {})
        if fault["type"] == "extra_forbidden":
            message = _("%(method)s has no setting “%(name)s”; it has %(known)s.")
        else:
            message = {
                "greater_than": _("The setting %(name)s must be above %(gt)s."),
                "greater_than_equal": _("The setting %(name)s must be at least %(ge)s."),
                "less_than_equal": _("The setting %(name)s must be at most %(le)s."),
                "literal_error": _("The setting %(name)s must be %(expected)s."),
                "int_parsing": _("The setting %(name)s must be a whole number."),
                "float_parsing": _("The setting %(name)s must be a number."),
                "bool_parsing": _("The setting %(name)s must be true or false."),
            }.get(fault["type"], _("The setting %(name)s cannot be “%(value).100s”."))
        known = ", ".join(self.settings.model_fields)
        return message % {
            "method": self.name,
            "name": name,
            "value": fault["input"],
            "known": known,
            **limits,
        }
