"""What a model says of a photo."""

from dataclasses import dataclass
from typing import Any, Literal

Doubt = Literal["low_confidence", "unfamiliar", "photos_disagree"]


@dataclass(frozen=True, slots=True)
class Prediction:
    probabilities: dict[str, float]
    """Calibrated, for every label that the model knows."""
    doubt: Doubt | None = None
    similar: tuple[str, ...] = ()
    """Digests of the nearest training photos, nearest first."""
    turn: int | None = None
    """Orientation subjects: the degrees clockwise that bring the object upright."""

    @property
    def label(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def confidence(self) -> float:
        return self.probabilities[self.label]

    @property
    def sure(self) -> bool:
        return self.doubt is None

    def as_json(self) -> dict[str, Any]:
        top = sorted(self.probabilities.items(), key=lambda pair: -pair[1])[:3]
        answer = {
            "label": self.label,
            "confidence": self.confidence,
            "sure": self.sure,
            "doubt": self.doubt,
            "top": [{"label": label, "confidence": confidence} for label, confidence in top],
        }
        return answer if self.turn is None else answer | {"turn": self.turn}
