"""The few training photos of which a model folder keeps small copies."""

import io
from collections import Counter
from dataclasses import dataclass

import numpy as np
from PIL import Image

from leafcam.base.arrays import Integers, Mask
from leafcam.base.errors import LeafcamError
from leafcam.base.labels import Label
from leafcam.imaging.photos import WORKING_SIDE, load_photo, to_jpeg
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.pipeline.corpus import Corpus

CHECK_SHARE = 0.2
MAX_CHECK_PHOTOS = 400
RANGE_PHOTOS = 64  # from which int8 quantization learns the range of each activation


@dataclass(frozen=True)
class Sample:
    """A small copy of a training photo, without its metadata. The originals may move or go."""

    name: str
    label: Label
    jpeg: bytes

    @classmethod
    def of(cls, photo: LabelledPhoto) -> "Sample":
        return cls(photo.name, photo.label, to_jpeg(load_photo(photo.path), WORKING_SIDE, quality=92))

    @property
    def image(self) -> Image.Image:
        return Image.open(io.BytesIO(self.jpeg), formats=["JPEG"])


def check_photos(corpus: Corpus, rng: np.random.Generator) -> Mask:
    """Whole groups that no network has learned from, leaving every label some photos to fit on."""
    at_hand = np.array([photo.has_file for photo in corpus.photos])
    wanted = min(CHECK_SHARE * at_hand.sum(), MAX_CHECK_PHOTOS)
    remaining = Counter(photo.label for photo in corpus.photos)
    checked = np.zeros(len(corpus.photos), bool)
    for group in rng.permutation(np.unique(corpus.groups[corpus.scorable & at_hand])):
        members = np.flatnonzero(corpus.groups == group)
        taken = Counter(photo.label for photo in corpus.select(members))
        if all(remaining[label] > count for label, count in taken.items()):
            remaining -= taken
            checked[members] = True
        if (checked & at_hand).sum() >= wanted:
            break
    if not checked.any():
        raise LeafcamError("There are too few specimens to keep any aside for testing", "Add photos of other specimens")
    return checked


def range_photos(corpus: Corpus, checked: Mask, rng: np.random.Generator) -> Integers:
    return rng.permutation(np.flatnonzero(~checked & [photo.has_file for photo in corpus.photos]))[:RANGE_PHOTOS]
