"""Fit galleries, and score photos against galleries that have not seen them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from leafcam.arrays import Floats, Integers, Mask
from leafcam.gallery import MAX_AXES, Gallery
from leafcam_train.fusion import PcaFusion
from leafcam_train.progress import progress


@dataclass(frozen=True)
class GallerySource:
    features: Floats  # photos x views x features, sorted by plant
    plants: Integers
    fingerprints: Floats

    def fit(self, kept: Mask | slice = slice(None)) -> Gallery:
        features = self.features[kept]
        rows = features.reshape(-1, features.shape[-1])
        # Axes beyond a fraction of the rows would describe single photos, not what plants look like.
        fusion = PcaFusion(min(MAX_AXES, len(rows) // 4 + 1)).fit(rows)
        axes = np.ascontiguousarray(fusion.components_)
        empty = Gallery(
            fusion.mean_, fusion.scale_, axes, fusion.spreads_, rows[:0], self.plants[kept], self.fingerprints[kept]
        )
        return replace(empty, points=empty.locate(features[:, 0]))

    def held_out_familiarity(self, folds: Sequence[Mask]) -> Floats:
        """Photos x plants, each photo scored by a gallery without its fold; NaN for photos in no fold."""
        familiarity = np.full((len(self.plants), self.plants.max() + 1), np.nan)
        for held_out in progress(folds, "Familiarity", "fold"):
            familiarity[held_out] = self._familiarity(held_out)
        return familiarity

    def _familiarity(self, held_out: Mask) -> Floats:
        gallery = self.fit(~held_out)
        plants = range(self.plants.max() + 1)
        points = gallery.locate(self.features[held_out, 0])
        return np.array([[gallery.familiarity(point, plant) for plant in plants] for point in points])
