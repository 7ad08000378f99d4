"""Teach the leaf backbone again: python -m leafcam_convert.rebuilding.backbone DATA

DINOv2 on a small picture learns to give the features that it gives on a large one, and to tell the labels apart.
"""

import argparse
import itertools
from pathlib import Path

import numpy as np
from PIL import Image

from leafcam.base.arrays import Integers
from leafcam.imaging.framing import network_input
from leafcam_convert.rebuilding.background import wild_plants
from leafcam_convert.rebuilding.sources import licensed_photos
from leafcam_train.adapting.pupils import HELD_BACK, head_for, shown, shuffled
from leafcam_train.adapting.schooling import NO_LABEL, Batch, Syllabus, school
from leafcam_train.base.cores import one_thread_each
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.data.digests import picture_digests
from leafcam_train.features import VIEWS
from leafcam_train.features.augment import one_view
from leafcam_train.features.pretrained import BackboneFeatures
from leafcam_train.features.views import photo_views
from leafcam_train.networks.architectures.tuning import Tunable
from leafcam_train.networks.backbones import DINOV2, LEAF_FILE
from leafcam_train.networks.differences import difference_file
from leafcam_train.pipeline.corpus import Corpus
from leafcam_train.pipeline.recipes import FIELD

SETS = ("field", "lab", "crops")  # The sets that test it on plants that it never saw stay out.
SIZE = 154
RANK = 32
SYLLABUS = Syllabus(steps=2500, batch=16, rate=5e-4, label_weight=0.05, teacher_weight=1.0)


def lesson(data: Path) -> tuple[list[LabelledPhoto], Integers]:
    """The photos, less a share of each label and of the wild species; and their labels' numbers."""
    photos = []
    for name in SETS:
        corpus = Corpus(licensed_photos([data / name / "train"]), FIELD, 0, None)
        photos += corpus.select(np.flatnonzero(shown(corpus.tasks[0].subclasses, corpus.groups)))
    labels = sorted({photo.label for photo in photos})
    wild = list(wild_plants(data))
    species = np.unique([entry.names for entry in wild], return_inverse=True)[1]
    kept = np.random.default_rng(0).random(species.max() + 1)[species] >= HELD_BACK
    numbers = [labels.index(photo.label) for photo in photos] + [NO_LABEL] * kept.sum()
    return [*photos, *(entry.photo for entry in itertools.compress(wild, kept))], np.array(numbers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help=f"holds others, others-credits.csv and the train folders of {', '.join(SETS)}"
    )
    with one_thread_each():
        photos, labels = lesson(parser.parse_args().data)
        teachers = BackboneFeatures(DINOV2, None).of(photos)
        head = head_for(teachers[:, 0], labels)
    order = shuffled(len(photos) * VIEWS, SYLLABUS.steps * SYLLABUS.batch, SYLLABUS.seed).reshape(SYLLABUS.steps, -1)

    def batch_at(step: int) -> Batch:
        members, views = np.divmod(order[step], VIEWS)
        # The very views that the teacher saw, made smaller.
        large = (
            photo_views(photos[at], DINOV2.size, view, one_view)
            for at, view in zip(members, views.tolist(), strict=True)
        )
        small = [network_input(Image.fromarray(each), (0, 0, DINOV2.size, DINOV2.size), SIZE) for each in large]
        return Batch(np.array(small), labels[members], teachers[members, views])

    network = Tunable(DINOV2.tensors(DINOV2.weights.file(None)), SIZE, 0, RANK, SYLLABUS.seed)
    digests = [photo.digest for photo in photos]
    changes = school(network, head, SYLLABUS, batch_at, repr((digests, SIZE, RANK)))
    LEAF_FILE.write_bytes(difference_file(DINOV2.weights.digest(None), SIZE, changes, picture_digests(photos)))
    print(f"Wrote {LEAF_FILE}: from {len(photos)} photos, {LEAF_FILE.stat().st_size / 1e6:.2f} MB.")


if __name__ == "__main__":
    main()
