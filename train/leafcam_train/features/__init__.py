"""From labelled photos to vectors, cached."""

from collections.abc import Sequence
from typing import Protocol

from leafcam.base.arrays import Floats
from leafcam_train.data.dataset import LabelledPhoto

VIEWS = 4


class FeatureSource(Protocol):
    name: str

    def of(self, photos: Sequence[LabelledPhoto], views: int = VIEWS) -> Floats:
        """An array of photos x views x features. The first view is the unaltered one."""
