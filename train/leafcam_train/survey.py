"""A first look at each photo: that it can be read, its quality, and a fingerprint to find its copies by."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.fft import dctn

from leafcam.arrays import Floats
from leafcam.framing import choose_box, network_input
from leafcam.photos import load_photo
from leafcam.quality import QUALITY_SIDE, Quality, measure_quality
from leafcam_train.cache import Cache

FREQUENCIES = 12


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


def fingerprint(image: Image.Image) -> Floats:
    """The photo's coarse spectrum, at unit length. Resizing, saving again and a change of light keep it."""
    grey = np.asarray(image.convert("L").resize((48, 48), Image.Resampling.BOX), np.float32)
    # Stress the finer frequencies: every centred leaf shares the coarsest.
    spectrum = dctn(grey, norm="ortho")[:FREQUENCIES, :FREQUENCIES] * np.hypot(*np.indices((FREQUENCIES,) * 2))
    return np.asarray(spectrum / (np.linalg.norm(spectrum) + 1e-3), np.float32)


def orientations(prints: Floats) -> list[Floats]:
    """The flattened fingerprints that the photos would have in each of the eight turns and mirrorings."""
    same, mirrored = np.ones(FREQUENCIES, np.float32), np.resize(np.array([1, -1], np.float32), FREQUENCIES)
    return [
        (each * np.outer(down, across)).reshape(len(prints), -1)
        for each in (prints, prints.transpose(0, 2, 1))
        for down in (same, mirrored)
        for across in (same, mirrored)
    ]
