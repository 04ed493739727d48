"""What the catalogue says of one method."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from mlcore.errors import TrainingError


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
            raise TrainingError(f"{self.name} has no preset {preset!r}; choose {' or '.join(self.presets)}.")
        try:
            return self.settings(**{**self.presets[preset], **(changes or {})})
        except ValidationError as error:
            fault = error.errors()[0]
            name = ".".join(map(str, fault["loc"]))
            if fault["type"] == "extra_forbidden":
                known = ", ".join(self.settings.model_fields)
                raise TrainingError(f"{self.name} has no setting {name!r}; it has {known}.") from None
            raise TrainingError(f"Setting {name} of {self.name}: {fault['msg']}.") from None
