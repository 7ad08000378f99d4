"""Fit one stage: its features, its WUT-RF and its calibration."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import clone

from leafcam.arrays import Floats, Integers, Mask
from leafcam.model import Calibration, Stage
from leafcam_train.corpus import Corpus, Task
from leafcam_train.dataset import LabelledPhoto
from leafcam_train.features import VIEWS, FeatureSource
from leafcam_train.progress import progress
from leafcam_train.prototypes import PrototypeClassifier
from leafcam_train.recipes import ShapeRecipe
from leafcam_train.wutrf import WutRandomForest

Learner = WutRandomForest | PrototypeClassifier

# These keep the compiled forests under 40 MB, and a start under two seconds.
PLANT_LEAVES = 30_000
KIND_LEAVES = 120_000  # shared by the second stages
KIND_LEAVES_EACH = (4_000, 20_000)


@dataclass(frozen=True)
class Lesson:
    """A task as rows: one for each view of each member."""

    task: Task
    sources: Sequence[FeatureSource]
    widths: list[int]
    X: Floats
    y: Integers
    groups: Integers
    subclasses: Integers
    weights: Floats
    scored: Mask

    def features_of(self, photos: Sequence[LabelledPhoto]) -> Floats:
        """The unaltered views of any photos."""
        return np.concatenate([source.of(photos, 1)[:, 0] for source in self.sources], axis=1)


def prepare_lesson(corpus: Corpus, task: Task) -> Lesson:
    sources = corpus.sources(task)
    blocks = [source.of(corpus.select(task.members)) for source in sources]
    X = np.concatenate(blocks, axis=2).reshape(len(task.members) * VIEWS, -1)
    y, groups, subclasses, weights = (
        np.repeat(each, VIEWS)
        for each in (task.targets, corpus.groups[task.members], task.subclasses, corpus.weights[task.members])
    )
    scored = np.repeat(corpus.scorable[task.members], VIEWS) & (np.arange(len(y)) % VIEWS == 0)
    return Lesson(task, sources, [block.shape[2] for block in blocks], X, y, groups, subclasses, weights, scored)


def new_forest(corpus: Corpus, lesson: Lesson) -> Learner:
    if isinstance(corpus.recipe, ShapeRecipe):
        return PrototypeClassifier(lesson.widths, corpus.seed)
    share = int(np.clip(KIND_LEAVES // max(len(corpus.tasks) - 1, 1), *KIND_LEAVES_EACH))
    recipe = corpus.recipe
    size = recipe.plant_tree_size
    search, budget = (recipe.search, share) if lesson.task.plant else (recipe.search.grown(size), size * PLANT_LEAVES)
    return WutRandomForest(search, budget, recipe.weigh_photos, widths=lesson.widths, random_state=corpus.seed)


def tune(forest: Learner, lesson: Lesson) -> Learner:
    return forest.fit(
        lesson.X,
        lesson.y,
        lesson.groups,
        lesson.subclasses,
        lesson.scored,
        lesson.weights,
        watch=lambda steps, doing: progress(steps, f"{lesson.task.title}: {doing}", "step"),
    )


def refit_without(forest: Learner, lesson: Lesson, left_out: Mask) -> Learner:
    """The same settings, fitted without some photos of the corpus."""
    kept = ~np.repeat(left_out[lesson.task.members], VIEWS)
    twin = clone(forest)
    fitted: Learner = twin.fit_with(
        forest.settings_,
        *(each[kept] for each in (lesson.X, lesson.y, lesson.groups, lesson.subclasses, lesson.weights)),
    )
    return fitted


def as_stage(forest: Learner, lesson: Lesson, calibration: Calibration) -> Stage:
    points = forest.transform(lesson.X)
    centres = np.array([points[lesson.y == target].mean(axis=0) for target in forest.classes_])
    variances = (points - centres[lesson.y]).var(axis=0) + 1e-9
    directions = ((centres - centres.mean(axis=0)) / variances).astype(np.float32)
    networks = tuple(source.name for source in lesson.sources)
    stage = Stage(
        lesson.task.classes, networks, forest.mean_, forest.projection_, directions, forest.forest_, calibration
    )
    if isinstance(forest, PrototypeClassifier):
        return replace(stage, networks=networks[:1], referee=forest.referee_)
    return stage
