"""Fit a gallery to all of the photos, or to some."""

from dataclasses import dataclass, replace

import numpy as np

from leafcam.base.arrays import Floats, Integers, Mask
from leafcam.model.gallery import MAX_AXES, Gallery
from leafcam_train.learners.fusion import PcaFusion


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
