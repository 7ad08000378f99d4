"""Tell whether two photos are one picture: resized, saved again, relit, turned, mirrored or trimmed."""

import numpy as np
from PIL import Image

from leafcam.base.arrays import Floats, Mask
from leafcam.model.gallery import MAX_AXES

SIDE = 48
FREQUENCIES = 12
COSINES = np.cos(np.pi / SIDE * np.outer(np.arange(FREQUENCIES), np.arange(SIDE) + 0.5))
COSINES[0] /= np.sqrt(2)

SAME_FINGERPRINT = 0.98
# Two leaves of one outline on a plain sheet can come this close, so their gallery points must be near too.
LIKE_FINGERPRINT = 0.9
# Distances between gallery points, as a share of their length.
NEAR_POINT = 0.7
SAME_POINT = 0.55


def fingerprint(image: Image.Image) -> Floats:
    """The photo's coarse spectrum, at unit length."""
    grey = np.asarray(image.convert("L").resize((SIDE, SIDE), Image.Resampling.BOX), np.float32)
    # Stress the finer frequencies: every centred leaf shares the coarsest.
    spectrum = COSINES @ grey @ COSINES.T * np.hypot(*np.indices((FREQUENCIES,) * 2))
    return np.asarray(spectrum / (np.linalg.norm(spectrum) + 1e-3), np.float32)


def are_copies(points: Floats, fingerprints: Floats, other_points: Floats, other_fingerprints: Floats) -> Mask:
    """A row for each of the first photos, and a column for each of the others."""
    likeness = picture_likeness(fingerprints, other_fingerprints)
    lengths = ((points**2).sum(axis=1)[:, None] + (other_points**2).sum(axis=1)) / 2
    distance = np.sqrt(np.maximum(2 - 2 * points @ other_points.T / (lengths + 1e-12), 0))
    # A small training set gives few axes, along which different photos come closer by chance.
    distance *= np.sqrt(MAX_AXES / points.shape[1])
    alike = (likeness > LIKE_FINGERPRINT) & (distance < NEAR_POINT)
    return np.asarray((likeness > SAME_FINGERPRINT) | (distance < SAME_POINT) | alike)


def picture_likeness(fingerprints: Floats, other_fingerprints: Floats) -> Floats:
    others = other_fingerprints.reshape(len(other_fingerprints), -1).astype(np.float32)
    return np.asarray(np.max([each @ others.T for each in _orientations(fingerprints.astype(np.float32))], axis=0))


def _orientations(prints: Floats) -> list[Floats]:
    """The flattened fingerprints that the photos would have in each of the eight turns and mirrorings."""
    same, mirrored = np.ones(FREQUENCIES, np.float32), np.resize(np.array([1, -1], np.float32), FREQUENCIES)
    return [
        (each * np.outer(down, across)).reshape(len(prints), -1)
        for each in (prints, prints.transpose(0, 2, 1))
        for down in (same, mirrored)
        for across in (same, mirrored)
    ]
