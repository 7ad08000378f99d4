"""Measure whether a frame has enough light and detail to judge."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from leafcam.base.arrays import Pixels

QUALITY_SIDE = 224  # Sharpness depends on scale, so every recipe measures a view of this size.


class Quality(NamedTuple):
    brightness: float  # grey level of the brightest hundredth, 0 to 255
    contrast: float  # standard deviation of the grey levels
    sharpness: float  # fine detail over coarse detail, whatever the contrast


def measure_quality(view: Pixels) -> Quality:
    # Halving the size averages away sensor noise, which would pass for detail.
    small = Image.fromarray(view).convert("L").reduce(2)
    counts = np.cumsum(small.histogram())
    grey = np.asarray(small, np.float32)
    across, down = grey[:, 1:] - grey[:, :-1], grey[1:] - grey[:-1]
    curvature = across[1:-1, 1:] - across[1:-1, :-1] + down[1:, 1:-1] - down[:-1, 1:-1]
    slope = float(np.einsum("ij,ij", across, across) + np.einsum("ij,ij", down, down))
    # Rounding to whole grey levels makes this much curvature out of a smooth frame.
    detail = max(float(np.einsum("ij,ij", curvature, curvature)) - 20 / 12 * curvature.size, 0)
    return Quality(float(np.searchsorted(counts, 0.99 * counts[-1])), float(grey.std()), (detail / (slope + 1)) ** 0.5)
