"""Fit one stage to its lesson."""

import numpy as np
from sklearn.base import clone

from leafcam.base.arrays import Mask
from leafcam.base.progress import progress
from leafcam.model.stage import Calibration, Stage
from leafcam_train.base.batches import in_memory
from leafcam_train.features import VIEWS
from leafcam_train.learners import Learner
from leafcam_train.pipeline.corpus import Corpus
from leafcam_train.pipeline.lessons import Lesson


def tune(corpus: Corpus, lesson: Lesson) -> Learner:
    return corpus.recipe.learner(lesson.task, len(corpus.tasks) - 1, lesson.widths, corpus.seed).fit(
        lesson.X,
        lesson.y,
        lesson.groups,
        lesson.subclasses,
        lesson.scored,
        lesson.weights,
        watch=lambda steps, doing: progress(steps, f"{lesson.task.title}: {doing}", "step"),
    )


def refit_without(learner: Learner, lesson: Lesson, left_out: Mask) -> Learner:
    """The same settings, fitted without some photos of the corpus."""
    kept = ~np.repeat(left_out[lesson.task.members], VIEWS)
    twin = clone(learner)
    fitted: Learner = twin.fit_with(
        learner.settings_,
        *(each[kept] for each in (lesson.X, lesson.y, lesson.groups, lesson.subclasses, lesson.weights)),
    )
    return fitted


def as_stage(learner: Learner, lesson: Lesson, calibration: Calibration) -> Stage:
    points = in_memory(lesson.X, learner.transform)
    centres = np.array([points[lesson.y == target].mean(axis=0) for target in learner.classes_])
    variances = (points - centres[lesson.y]).var(axis=0) + 1e-9
    directions = ((centres - centres.mean(axis=0)) / variances).astype(np.float32)
    extractors = tuple(source.name for source in lesson.sources if source.name not in learner.voter_.CONSULTS)
    return Stage(
        lesson.task.classes, extractors, learner.mean_, learner.projection_, directions, learner.voter_, calibration
    )
