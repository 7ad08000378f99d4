"""Leave one plant out, to see what the model makes of a plant that it was never taught."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from leafcam.base.arrays import Floats
from leafcam.model.stage import Calibration
from leafcam_train.base.progress import progress
from leafcam_train.features import VIEWS
from leafcam_train.learners import Learner
from leafcam_train.pipeline.corpus import Corpus
from leafcam_train.pipeline.lessons import Lesson
from leafcam_train.pipeline.stages import refit_without

MAX_PLANTS_LEFT_OUT = 12


class Strangers(NamedTuple):
    """For each photo, about the plant that it was taken for."""

    familiarity: Floats
    confidence: Floats


def stranger_scores(corpus: Corpus, lesson: Lesson, learner: Learner, calibration: Calibration) -> Strangers:
    """Empty for a model of one plant, where leaving it out leaves nothing."""
    plants = lesson.task.targets
    if not plants.max():
        return Strangers(np.empty(0), np.empty(0))
    chosen = np.random.default_rng(corpus.seed).permutation(np.unique(plants[corpus.scorable]))[:MAX_PLANTS_LEFT_OUT]
    readings = []
    for plant in progress(chosen.tolist(), "Leaving plants out", "plant"):
        left_out = plants == plant
        without, gallery = refit_without(learner, lesson, left_out), corpus.gallery_source.fit(~left_out)
        gallery = replace(gallery, plants=np.searchsorted(without.classes_, gallery.plants))
        scored = np.flatnonzero(left_out & corpus.scorable)
        for index, votes in zip(scored.tolist(), without.predict_proba(lesson.X[::VIEWS][scored]), strict=True):
            by_stage: dict[str | None, Floats] = {None: votes}
            readings.append(corpus.read(index, gallery, by_stage.__getitem__))
    return Strangers(
        np.array([each.familiarity for each in readings]),
        np.array([each.plants(calibration).max() for each in readings]),
    )
