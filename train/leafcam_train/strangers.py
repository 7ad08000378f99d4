"""Leave one plant out, to see what the model makes of a plant that it was never taught."""

from typing import NamedTuple

import numpy as np

from leafcam.arrays import Floats
from leafcam.model import Calibration
from leafcam_train.corpus import Corpus
from leafcam_train.features import VIEWS
from leafcam_train.progress import progress
from leafcam_train.stages import Learner, Lesson, refit_without

MAX_PLANTS_LEFT_OUT = 12


class Scores(NamedTuple):
    """For each photo, about the plant that it was taken for."""

    familiarity: Floats
    confidence: Floats


def stranger_scores(corpus: Corpus, lesson: Lesson, forest: Learner, calibration: Calibration) -> Scores:
    """Empty for a model of one plant, where leaving it out leaves nothing."""
    plants = lesson.task.targets
    if not plants.max():
        return Scores(np.empty(0), np.empty(0))
    chosen = np.random.default_rng(corpus.seed).permutation(np.unique(plants[corpus.scorable]))[:MAX_PLANTS_LEFT_OUT]
    familiarities, confidences = [], []
    for plant in progress(chosen.tolist(), "Leaving plants out", "plant"):
        left_out = plants == plant
        without, gallery = refit_without(forest, lesson, left_out), corpus.gallery_source.fit(~left_out)
        scored = left_out & corpus.scorable
        points = gallery.locate(corpus.gallery_source.features[scored, 0])
        for votes, point in zip(without.predict_proba(lesson.X[::VIEWS][scored]), points, strict=True):
            familiarities.append(gallery.familiarity(point, int(without.classes_[votes.argmax()])))
            confidences.append(calibration.probabilities(votes, familiarities[-1]).max())
    return Scores(np.array(familiarities), np.array(confidences))
