"""A first look at each photo: that it can be read, its quality, and a fingerprint to find its copies by."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafcam.base.arrays import Floats
from leafcam.imaging.framing import choose_box, network_input
from leafcam.imaging.photos import load_photo
from leafcam.imaging.quality import QUALITY_SIDE, Quality, measure_quality
from leafcam.inference.copies import FREQUENCIES, fingerprint
from leafcam_train.base.cache import Cache


class Inspection(NamedTuple):
    quality: Quality
    fingerprint: Floats


def inspect_photo(path: Path, digest: str) -> Inspection:
    cache = Cache("inspection")
    values = cache.get(digest)
    if values is None:
        image = load_photo(path)
        quality = measure_quality(network_input(image, choose_box(image), QUALITY_SIDE))
        values = np.concatenate([quality, fingerprint(image).ravel()])
        cache.put(digest, values)
    quality_values, flat = np.split(values, [len(Quality._fields)])
    return Inspection(Quality(*quality_values.tolist()), flat.reshape(FREQUENCIES, FREQUENCIES))
