"""What leafcam says of a photo."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from leafcam.base.labels import Label

Status = Literal["identified", "partial", "unknown"]


@dataclass(frozen=True)
class Guess:
    label: Label
    confidence: float


@dataclass(frozen=True)
class Answer:
    status: Status
    label: Label  # what the model stands behind: all of `best`, its plant, or nothing
    best: Label  # the forced guess
    confidence: float  # that all of `best` is right
    plant_confidence: float
    rule: str
    reason: str
    alternatives: tuple[Guess, ...]
    model: str

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"alternatives": tuple(dict(vars(guess)) for guess in self.alternatives)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        labels = {
            "label": tuple(stored["label"]),
            "best": tuple(stored["best"]),
            "alternatives": tuple(Guess(tuple(each["label"]), each["confidence"]) for each in stored["alternatives"]),
        }
        return cls(**{**stored, **labels})
