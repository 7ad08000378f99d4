"""Give the leaf backbone a second copy of its last blocks, tuned to the user's labels.

The first copy stays as it was. The gallery and the background rest on that one, so tuning cannot make a
stranger look familiar, and the shipped background fits with no photo of it at hand.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafcam.base.arrays import Integers
from leafcam.base.errors import LeafcamError
from leafcam_train.adapting.goals import label_goal, label_truths
from leafcam_train.adapting.pupils import HELD_BACK, shown, shuffled
from leafcam_train.adapting.schooling import Batch, Syllabus, school
from leafcam_train.base.cores import one_thread_each
from leafcam_train.data.dataset import Dataset, LabelledPhoto, kinds_of
from leafcam_train.data.digests import picture_digests
from leafcam_train.features.augment import one_view
from leafcam_train.features.views import photo_views
from leafcam_train.networks.architectures.dinov2 import branch_features
from leafcam_train.networks.architectures.tuning import Tunable
from leafcam_train.networks.backbones import leaf_backbone
from leafcam_train.networks.differences import BRANCH, difference_file
from leafcam_train.pipeline.corpus import Corpus
from leafcam_train.pipeline.recipes import FIELD

FIRST_LAYER = 6
RANK = 16
BATCH = 16
RATE = 2e-3
MAX_STEPS = 4000  # This keeps a large set to about an hour on two cores.
MANY_VIEWS = 2**20


class Adapted(NamedTuple):
    content: bytes  # of the .backbone file
    shown: int
    held_back: int


def adapt(dataset: Dataset, epochs: int, seed: int, weights_folder: Path | None) -> Adapted:
    leaf = leaf_backbone()
    assert leaf.difference
    with one_thread_each():
        corpus = Corpus(dataset.photos, FIELD, seed, weights_folder)
        photos, labels = _pupils(corpus, dataset.others)
        goal = label_goal(np.asarray(branch_features(corpus.plant_sources[0].of(photos, 1)[:, 0])), labels)
    syllabus = Syllabus(min(-(-epochs * len(photos) // BATCH), MAX_STEPS), BATCH, RATE, seed)
    order = shuffled(len(photos), syllabus.steps * BATCH, seed).reshape(-1, BATCH)

    def batch_at(step: int) -> Batch:
        rng = np.random.default_rng([seed, step])
        # A quarter of the views are the device's own, and each of the others is new.
        indices = rng.integers(1, MANY_VIEWS, BATCH) * (rng.random(BATCH) > 0.25)
        views = [
            photo_views(photos[at], leaf.size, index, one_view)
            for at, index in zip(order[step], indices.tolist(), strict=True)
        ]
        return Batch(np.array(views), (label_truths(labels[order[step]], goal),))

    network = Tunable(leaf.tensors(leaf.weights.file(weights_folder)), leaf.size, FIRST_LAYER, RANK, seed)
    key = repr(([photo.digest for photo in photos], labels.tolist(), leaf.difference.digest, FIRST_LAYER, RANK))
    changes = {BRANCH + name: each for name, each in school(network, [goal], syllabus, batch_at, key).items()}
    seen = np.concatenate([leaf.difference.seen, picture_digests(photos)])
    content = difference_file(
        leaf.difference.base, leaf.size, {**leaf.difference.changes, **changes}, seen, leaf.difference.digest
    )
    return Adapted(content, len(photos), len(dataset.photos) + len(dataset.others) - len(photos))


def _pupils(corpus: Corpus, others: Sequence[LabelledPhoto]) -> tuple[list[LabelledPhoto], Integers]:
    """The photos to show, and their classes. Other plants are one more class, and some are held back too."""
    with_kinds = kinds_of(corpus.photos)
    chosen = corpus.select(np.flatnonzero(shown(corpus.tasks[0].subclasses, corpus.groups)))
    # A photo filed under its plant alone would teach that it is none of the plant's kinds.
    photos = [photo for photo in chosen if photo.label[1:] or photo.label[0] not in with_kinds]
    photos += others[: round((1 - HELD_BACK) * len(others))]
    labels = sorted({photo.label for photo in photos})
    if len(labels) < 2:
        raise LeafcamError(
            "There are too few specimens both to learn from and to test on", "Add photos of other specimens"
        )
    return photos, np.array([labels.index(photo.label) for photo in photos])
