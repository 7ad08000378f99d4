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
    blocks = [source.of(corpus.select(task.members)) for source in sources]
    X = np.concatenate(blocks, axis=2).reshape(len(task.members) * VIEWS, -1)
    y, groups, subclasses, weights = (
        np.repeat(each, VIEWS)
        for each in (task.targets, corpus.groups[task.members], task.subclasses, corpus.weights[task.members])
    )
    scored = np.repeat(corpus.scorable[task.members], VIEWS) & (np.arange(len(y)) % VIEWS == 0)
    return Lesson(task, sources, [block.shape[2] for block in blocks], X, y, groups, subclasses, weights, scored)


def _sources(corpus: Corpus, task: Task) -> list[FeatureSource]:
    """This trains the stage's Deep CNN, if the recipe has one."""
    fixed = corpus.kind_sources if task.plant else corpus.plant_sources
    if not corpus.recipe.deep_cnn or len(task.classes) < 2:
        return fixed
    name = f"deep-cnn-{[each.plant for each in corpus.tasks].index(task.plant)}"
    photos, roles = corpus.select(task.members), corpus.roles[task.members]
    return [*fixed, DeepCnnFeatures(name, photos, task.targets, roles, corpus.seed)]
