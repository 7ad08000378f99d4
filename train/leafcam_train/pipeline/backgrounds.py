"""The background's part in training."""

from collections.abc import Sequence

import numpy as np

from leafcam.base.arrays import Floats, Mask
from leafcam.imaging.quality import Quality
from leafcam.inference.reading import Reading, VotesOf
from leafcam.model.background import Background
from leafcam.model.gallery import Gallery
from leafcam.model.teaching import Teaching
from leafcam_train.background import Others
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.learners import Learner
from leafcam_train.learners.backgrounds import BackgroundSource
from leafcam_train.learners.teachings import fit_teaching
from leafcam_train.networks.backbones import ADAPTED, LEAF
from leafcam_train.pipeline.corpus import Corpus
from leafcam_train.pipeline.lessons import Lesson

SHIPPED_WEIGHT, LOCAL_WEIGHT = 3.0, 9.0  # of a photo of another plant, against one of the user's plants
# The leaf backbone ignores surfaces, so any lone leaf is more like a taught one than the background suggests.
LEAF_CAUTION = 1.4
ANY_QUALITY = Quality(np.inf, np.inf, np.inf)


class Backgrounds:
    """The background, fitted to all of the photos or without some. With no other plants there is none."""

    def __init__(self, corpus: Corpus, others: Others | None, own: Sequence[LabelledPhoto]) -> None:
        self.others, self._own, self._corpus = others, own, corpus
        self._source = None
        if others:
            weights = np.where(others.sources == "", LOCAL_WEIGHT, SHIPPED_WEIGHT)
            self._source = BackgroundSource(
                corpus.gallery_source.features[:, 0], corpus.tasks[0].targets, others.features, weights
            )

    def fit(self, kept: Mask | slice = slice(None), others_kept: Mask | slice = slice(None)) -> Background | None:
        return self._source.fit(kept, others_kept) if self._source else None

    def teaching(self) -> Teaching:
        features, labels = self._corpus.gallery_source.features[:, 0], self._corpus.tasks[0].labels
        if not self.others:
            return fit_teaching(features, labels, features[:0], np.empty(0, int), np.empty(0, int), self._corpus.seed)
        sources = np.unique(self.others.sources, return_inverse=True)[1]
        caution = LEAF_CAUTION if self._corpus.plant_sources[0].name in (LEAF, ADAPTED) else 0
        return fit_teaching(
            features, labels, self.others.features, self.others.species, sources, self._corpus.seed, caution
        )

    def folds(self, count: int) -> list[Mask]:
        """Of the other plants, with each species whole in one. A lone species cannot be held out."""
        if not self.others:
            return [np.zeros(0, bool)] * count
        species = self.others.species
        fold_of = np.random.default_rng(self._corpus.seed).permutation(species.max() + 1) % count
        return [(fold_of[species] == fold) & (species.max() > 0) for fold in range(count)]

    def votes(self, lesson: Lesson, learner: Learner) -> Floats:
        """Stage 1's, for each of the other plants. NaN where it needs more than their general features."""
        if not self.others:
            return np.empty((0, 0))
        if self.others.features.shape[1] == lesson.X.shape[1]:
            return learner.predict_proba(self.others.features)
        votes = np.full((len(self.others), len(lesson.task.classes)), np.nan)
        if self._own:
            votes[: len(self._own)] = learner.predict_proba(lesson.features_of(self._own))
        return votes

    def read(self, fold: Mask, gallery: Gallery, background: Background | None, votes: Floats) -> list[Reading]:
        if not (self.others and background):
            return []
        readings = []
        for index in np.flatnonzero(fold & ~self.others.seen):
            features, vote = self.others.features[index], votes[index]
            if np.isnan(vote[0]):  # Assume the worst: every tree votes for the plant that it is most like.
                vote = np.eye(len(vote))[gallery.plants[np.argmax(gallery.points @ gallery.locate(features))]]
            readings.append(Reading(gallery, background, features, ANY_QUALITY, first_stage_only(vote)))
        return readings


def first_stage_only(votes: Floats) -> VotesOf:
    return lambda _: votes
