"""What the model makes of plants that it was never taught: other species, and its own plants left out in turn."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from leafcam.base.arrays import Floats
from leafcam.base.progress import progress
from leafcam.inference.reading import Reading
from leafcam.model.background import Background
from leafcam.model.stage import Calibration
from leafcam_train.base.cores import side_by_side
from leafcam_train.features import VIEWS
from leafcam_train.learners import Learner
from leafcam_train.pipeline.backgrounds import Backgrounds, first_stage_only
from leafcam_train.pipeline.corpus import Corpus
from leafcam_train.pipeline.lessons import Lesson
from leafcam_train.pipeline.stages import refit_without

MAX_PLANTS_LEFT_OUT = 12


class Confidences(NamedTuple):
    """For each photo, about the plant that it was taken for."""

    familiarity: Floats
    confidence: Floats
    odds: Floats = np.empty(0)

    @classmethod
    def of(cls, readings: Sequence[Reading], calibration: Calibration) -> Self:
        measures = [(each.familiarity, each.plants(calibration).max(), each.odds) for each in readings]
        return cls(*np.array(measures).reshape(-1, 3).T)

    def doubted(self, background: Background | None) -> Self:
        """With "none of these" taken off their confidence, as `gather` and `decide` do."""
        known = list(map(background.doubt.known, self.odds, self.familiarity)) if background else 1.0
        return self._replace(confidence=self.confidence * known)


def left_out_readings(corpus: Corpus, lesson: Lesson, learner: Learner, backgrounds: Backgrounds) -> list[Reading]:
    """Empty for a model of one plant, where leaving it out leaves nothing."""
    plants = lesson.task.targets
    if not plants.max():
        return []
    chosen = np.random.default_rng(corpus.seed).permutation(np.unique(plants[corpus.scorable]))[:MAX_PLANTS_LEFT_OUT]

    def without(plant: int) -> list[Reading]:
        left_out = plants == plant
        rest, gallery = refit_without(learner, lesson, left_out), corpus.gallery_source.fit(~left_out)
        gallery = replace(gallery, plants=np.searchsorted(rest.classes_, gallery.plants))
        background, scored = backgrounds.fit(~left_out), np.flatnonzero(left_out & corpus.scorable)
        votes = map(first_stage_only, rest.predict_proba(lesson.X[::VIEWS][scored]))
        return [
            corpus.read(index, gallery, background, each) for index, each in zip(scored.tolist(), votes, strict=True)
        ]

    done = progress(side_by_side(without, chosen.tolist(), lesson.X), "Leaving plants out", "plant", len(chosen))
    return [reading for readings in done for reading in readings]
