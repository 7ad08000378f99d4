"""Clusters of leaves as boxes of intervals, and the vote of the nearest three."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from leafcam.base.arrays import Floats, Integers, Mask

NEIGHBOURS = 3
MIDDLE_WEIGHT = 0.25
TIE_BREAK = 0.45  # of one vote; under a half, so that two voters' together cannot overturn a majority
NEARNESS_SCALE = 16


@dataclass(frozen=True)
class Prototypes:
    lows: Floats  # a row for each cluster
    highs: Floats
    owners: Mask  # clusters x classes

    def votes(self, point: Floats, among: Mask | None = None) -> Floats:
        """A vote for each of the nearest clusters' classes, and a fraction of one by nearness."""
        outside = np.maximum(np.maximum(self.lows - point, point - self.highs), 0)
        # The way to the middle orders the boxes that all hold the point.
        distances = (outside**2 + MIDDLE_WEIGHT * (point - (self.lows + self.highs) / 2) ** 2).sum(axis=1)
        allowed: Integers = np.flatnonzero((self.owners if among is None else self.owners & among).any(axis=1))
        owners, distances = self.owners[allowed], distances[allowed]
        nearness = np.exp((distances.min() - distances) / NEARNESS_SCALE) @ owners
        votes = owners[np.argsort(distances, kind="stable")[:NEIGHBOURS]].sum(axis=0)
        shares: Floats = votes + TIE_BREAK * nearness / nearness.sum()
        return np.asarray(shares / shares.sum())


@dataclass(frozen=True)
class Referee:
    """Texture, which is asked only about classes that outlines confuse."""

    mean: Floats
    projection: Floats
    prototypes: Prototypes
    confused: Mask  # for each guess from the outline, the classes that the leaf may be, that one included

    def settle(self, outline_votes: Floats, texture: Callable[[], Floats]) -> Floats:
        voted_for = outline_votes * (NEIGHBOURS + TIE_BREAK) > 0.9
        rivals = self.confused[outline_votes.argmax()] | voted_for
        return outline_votes if rivals.sum() < 2 else (outline_votes + self.votes(texture(), rivals)) / 2

    def votes(self, texture: Floats, among: Mask | None = None) -> Floats:
        return self.prototypes.votes(np.einsum("ij,j->i", self.projection, texture - self.mean), among)
