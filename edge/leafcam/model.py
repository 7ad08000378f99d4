"""What training learned. The float model and the bundle differ only in their networks and forests."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from PIL import Image

from leafcam.arrays import Floats, Pixels
from leafcam.framing import Box
from leafcam.gallery import Gallery
from leafcam.shape.descriptors import TEXTURE
from leafcam.shape.prototypes import Referee

Label = tuple[str, ...]  # the plant, then perhaps its kind


class Cells(NamedTuple):
    """A grid over the view. Its average, weighted by `attention` if given, is the tail of the features."""

    values: Floats
    attention: Floats | None


class Network(Protocol):
    @property
    def size(self) -> int: ...

    def frame(self, image: Image.Image, box: Box, size: int) -> Pixels:
        """The view of the photo that `features` takes."""

    def features(self, view: Pixels) -> Floats: ...


@runtime_checkable
class NetworkWithCells(Network, Protocol):
    def cells(self, view: Pixels) -> Cells: ...


class Forest(Protocol):
    def votes(self, point: Floats) -> Floats:
        """Each class's share of the weighted vote."""


@dataclass(frozen=True)
class Calibration:
    """Turns votes into probabilities; the less familiar the photo, the flatter they are."""

    sharpness: float = 1.0
    wariness: float = 0.0
    floor: float = 0.01

    def probabilities(self, votes: Floats, familiarity: Floats | float) -> Floats:
        power = self.sharpness * np.maximum(familiarity, 0.01) ** self.wariness
        floored = votes + self.floor
        odds = (floored / floored.max(axis=-1, keepdims=True)) ** power
        probabilities: Floats = odds / odds.sum(axis=-1, keepdims=True)
        return probabilities


@dataclass(frozen=True)
class Stage:
    classes: tuple[str, ...]
    networks: tuple[str, ...]  # their features are joined in this order; the first is pretrained
    mean: Floats
    projection: Floats  # forest inputs x features: scaling, PCA and LDA in one
    directions: Floats  # classes x forest inputs: the way that each class lies from the others
    forest: Forest
    calibration: Calibration
    referee: Referee | None = None

    def project(self, features: Floats) -> Floats:
        # einsum, because BLAS would leave its threads spinning on the cores that the network needs.
        point: Floats = np.einsum("ij,j->i", self.projection, features - self.mean)
        return point

    def votes(self, features: Floats) -> Floats:
        return self.forest.votes(self.project(features))


@dataclass(frozen=True)
class Thresholds:
    """The least of each measure at which an answer is given."""

    brightness: float
    contrast: float
    sharpness: float
    familiarity: float
    plant_confidence: float
    kind_confidence: float


@dataclass(frozen=True)
class Model:
    id: str
    plant_stage: Stage
    kind_stages: Mapping[str, Stage]  # by plant, for those trained with two or more kinds
    sole_kinds: Mapping[str, str]  # by plant, for those trained with one
    gallery: Gallery
    thresholds: Thresholds
    training: Mapping[str, Any]  # recipe, counts and scores; for people and reports only
    taxa: Mapping[Label, str] = field(default_factory=dict)  # scientific names, where the user gave them

    @property
    def stages(self) -> list[Stage]:
        return [self.plant_stage, *self.kind_stages.values()]

    @property
    def network_names(self) -> list[str]:
        names = (name for stage in self.stages for name in (*stage.networks, *[TEXTURE] * bool(stage.referee)))
        return list(dict.fromkeys(names))

    @property
    def labels(self) -> list[Label]:
        return [label for plant in self.plant_stage.classes for label in self.labels_of(plant)]

    def labels_of(self, plant: str) -> list[Label]:
        if plant in self.kind_stages:
            return [(plant, kind) for kind in self.kind_stages[plant].classes]
        return [(plant, self.sole_kinds[plant]) if plant in self.sole_kinds else (plant,)]
