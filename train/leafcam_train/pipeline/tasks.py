"""Divide the photos among the stages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leafcam.base.arrays import Integers
from leafcam.base.labels import Label
from leafcam_train.data.dataset import LabelledPhoto, kinds_of


@dataclass(frozen=True)
class Task:
    """What one stage must learn."""

    plant: str | None  # None for stage 1
    members: Integers  # indices into the corpus
    labels: Sequence[Label]  # of the members

    @property
    def title(self) -> str:
        return self.plant or "Plants"

    @property
    def depth(self) -> int:
        return 0 if self.plant is None else 1

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted({label[self.depth] for label in self.labels}))

    @property
    def targets(self) -> Integers:
        return _numbered([label[: self.depth + 1] for label in self.labels])

    @property
    def subclasses(self) -> Integers:
        return _numbered(self.labels)


def tasks_for(photos: Sequence[LabelledPhoto]) -> list[Task]:
    """Stage 1's, then one for each plant with two or more kinds."""
    return [_task(photos, None), *(_task(photos, plant) for plant, kinds in kinds_of(photos).items() if len(kinds) > 1)]


def _task(photos: Sequence[LabelledPhoto], plant: str | None) -> Task:
    labels = {
        index: photo.label
        for index, photo in enumerate(photos)
        if plant is None or (photo.label[0] == plant and len(photo.label) > 1)
    }
    return Task(plant, np.array(list(labels)), list(labels.values()))


def _numbered(labels: Sequence[Label]) -> Integers:
    numbers = {label: number for number, label in enumerate(sorted(set(labels)))}
    return np.array([numbers[label] for label in labels])
