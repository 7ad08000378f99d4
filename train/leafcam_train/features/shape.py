"""Outline and texture of training photos, as they lie and turned."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageEnhance

from leafcam.base.arrays import Floats, Pixels
from leafcam.base.progress import progress
from leafcam.inference.decision import REASONS
from leafcam.shape.cutout import cut_out
from leafcam.shape.descriptors import DESCRIPTORS, OUTLINE, SIZE, shows_leaf
from leafcam_train.base.cache import Cache
from leafcam_train.data.dataset import Dataset, LabelledPhoto
from leafcam_train.features import VIEWS, FeatureSource
from leafcam_train.features.views import photo_views

RESAMPLINGS = (Image.Resampling.NEAREST, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC)


class ShapeFeatures(FeatureSource):
    def __init__(self, name: str) -> None:
        self.name = name

    def of(self, photos: Sequence[LabelledPhoto], views: int = VIEWS) -> Floats:
        both, cut = np.array([_described(photo)[:views] for photo in photos]), DESCRIPTORS[OUTLINE].width
        return both[..., :cut] if self.name == OUTLINE else both[..., cut:]


def skip_leafless(dataset: Dataset) -> None:
    """Move the photos that have no outline to learn from among the skipped."""
    kept = []
    for photo in progress(dataset.photos, "Outlines"):
        if _described(photo).any():
            kept.append(photo)
        else:
            dataset.skipped.append((photo.path, REASONS["no-leaf"]))
    dataset.photos = kept


def _described(photo: LabelledPhoto) -> Floats:
    cache = Cache(f"shape-{VIEWS}views")
    features = cache.get(photo.digest)
    if features is None:
        cutouts = photo_views(photo, SIZE, VIEWS, _cutouts)
        features = np.array(
            [np.concatenate([each.features(view) for each in DESCRIPTORS.values()]) for view in cutouts]
        )
        cache.put(photo.digest, features)
    return features


def _cutouts(image: Image.Image, size: int, count: int, seed: int) -> list[Pixels]:
    rng = np.random.default_rng(seed)
    cutouts = [cut_out(image, (0, 0, *image.size), size)]
    if not shows_leaf(cutouts[0]):
        return cutouts * count
    ground = tuple(np.median(np.asarray(image)[[0, -1]], axis=(0, 1)).astype(int).tolist())
    for index in range(count - 1):
        turned = image.rotate(rng.uniform(0, 360), RESAMPLINGS[index % len(RESAMPLINGS)], expand=True, fillcolor=ground)
        relit = ImageEnhance.Color(turned).enhance(rng.uniform(0.8, 1.2))
        relit = ImageEnhance.Brightness(relit).enhance(rng.uniform(0.8, 1.1))
        cutout = cut_out(relit, (0, 0, *relit.size), size)
        cutouts.append(cutout if shows_leaf(cutout) else cutouts[0])
    return cutouts
