"""Choose the part of a photo that the networks see, and turn it into their input."""

import numpy as np
from PIL import Image

from leafcam.base.arrays import Pixels
from leafcam.imaging.leaf_finder import GRID, find_leaf

Box = tuple[float, float, float, float]  # left, top, right, bottom, in pixels

LEAF_MARGIN = 1.25
MAX_ZOOM = 4


def choose_box(image: Image.Image) -> Box:
    """A square around the leaf, cut short by the photo's edges; the whole photo if no leaf stands out."""
    leaf = find_leaf(image)
    if leaf is None:
        return (0, 0, image.width, image.height)
    columns, rows = np.flatnonzero(leaf.any(axis=0)), np.flatnonzero(leaf.any(axis=1))
    left, right = (int(edge) * image.width / GRID for edge in (columns[0], columns[-1] + 1))
    top, bottom = (int(edge) * image.height / GRID for edge in (rows[0], rows[-1] + 1))
    side = max(LEAF_MARGIN * max(right - left, bottom - top), min(image.size) / MAX_ZOOM)
    left, right = _span((left + right) / 2, side, image.width)
    top, bottom = _span((top + bottom) / 2, side, image.height)
    return (left, top, right, bottom)


def network_input(image: Image.Image, box: Box, size: int) -> Pixels:
    return np.asarray(image.resize((size, size), Image.Resampling.BICUBIC, box=box))


def _span(centre: float, length: float, limit: int) -> tuple[float, float]:
    start = max(0.0, min(centre - length / 2, limit - length))
    return start, min(start + length, limit)
