"""What one stage learns from: its task, as rows of features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leafcam.base.arrays import Floats, Integers, Mask
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.features import VIEWS, FeatureSource
from leafcam_train.features.learned import DeepCnnFeatures
from leafcam_train.pipeline.corpus import Corpus
from leafcam_train.pipeline.tasks import Task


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
    sources = _sources(corpus, task)
    y, groups, subclasses, weights = row_labels(task, corpus.groups, corpus.weights)
    scored = np.repeat(corpus.scorable[task.members], VIEWS) & (np.arange(len(y)) % VIEWS == 0)
    X = row_features(sources, corpus.select(task.members))
    widths = [source.of(corpus.select(task.members[:1])).shape[2] for source in sources]
    return Lesson(task, sources, widths, X, y, groups, subclasses, weights, scored)


def row_features(sources: Sequence[FeatureSource], photos: Sequence[LabelledPhoto]) -> Floats:
    return np.concatenate([source.of(photos) for source in sources], axis=2).reshape(len(photos) * VIEWS, -1)


def row_labels(task: Task, groups: Integers, weights: Floats) -> tuple[Integers, Integers, Integers, Floats]:
    """Each row's target, group, subclass and weight. `groups` and `weights` are those of all photos."""
    photo = np.repeat(np.arange(len(task.members)), VIEWS)
    return task.targets[photo], groups[task.members][photo], task.subclasses[photo], weights[task.members][photo]


def _sources(corpus: Corpus, task: Task) -> list[FeatureSource]:
    """This trains the stage's Deep CNN, if the recipe has one."""
    fixed = corpus.kind_sources if task.plant else corpus.plant_sources
    if not corpus.recipe.deep_cnn or len(task.classes) < 2:
        return fixed
    name = f"deep-cnn-{[each.plant for each in corpus.tasks].index(task.plant)}"
    photos, roles = corpus.select(task.members), corpus.roles[task.members]
    return [*fixed, DeepCnnFeatures(name, photos, task.targets, roles, corpus.seed)]
