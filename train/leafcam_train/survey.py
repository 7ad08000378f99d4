"""A first look at each photo: that it can be read, its quality, and a fingerprint to find its copies by."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafcam.arrays import Floats
from leafcam.copies import FREQUENCIES, fingerprint
from leafcam.framing import choose_box, network_input
from leafcam.photos import load_photo
from leafcam.quality import QUALITY_SIDE, Quality, measure_quality
from leafcam_train.cache import Cache


class Survey(NamedTuple):
    quality: Quality
    fingerprint: Floats


def survey_photo(path: Path, digest: str) -> Survey:
    cache = Cache("survey")
    values = cache.get(digest)
    if values is None:
        image = load_photo(path)
        quality = measure_quality(network_input(image, choose_box(image), QUALITY_SIDE))
        values = np.concatenate([quality, fingerprint(image).ravel()])
        cache.put(digest, values)
    quality_values, flat = np.split(values, [len(Quality._fields)])
    return Survey(Quality(*quality_values.tolist()), flat.reshape(FREQUENCIES, FREQUENCIES))
