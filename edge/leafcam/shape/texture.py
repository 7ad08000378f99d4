"""Describe the surface of a leaf, whatever its turn."""

import numpy as np
from PIL import Image, ImageFilter

from leafcam.base.arrays import Floats, Pixels

SCALES = (1, 2, 4)
RING = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
PATTERNS = 10
QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
WIDTH = len(SCALES) * (PATTERNS + 3 * len(QUANTILES)) + 3 * len(QUANTILES)


def _pattern_of(code: int) -> int:
    """A ring with one bright arc is known by that arc's length, and all others count as one pattern."""
    changes = (code ^ (code >> 1 | (code & 1) << 7)).bit_count()
    return code.bit_count() if changes <= 2 else PATTERNS - 1


PATTERN_OF = np.array([_pattern_of(code) for code in range(256)])


def describe_texture(cutout: Pixels) -> Floats:
    image = Image.fromarray(np.pad(cutout, ((12, 12), (12, 12), (0, 0))))
    grey, alpha = image.convert("L").convert("F"), image.getchannel("A")
    colours = cutout[cutout[..., 3] > 127][::7, :3] + np.float32(8)
    brightness = colours.mean(axis=1)
    parts = [_quantiles(each) for each in (brightness / np.median(brightness), *(colours.T[::2] / colours[:, 1]))]
    for scale in SCALES:
        inside = np.asarray(alpha.reduce(scale).filter(ImageFilter.BoxBlur(2)))[1:-1, 1:-1]
        parts += _at_one_scale(np.log(np.asarray(grey.reduce(scale)) + 8), inside >= inside.max() - 4)
    return np.concatenate(parts)


def _at_one_scale(grey: Floats, inside: np.ndarray) -> list[Floats]:
    height, width = inside.shape
    centre = grey[1:-1, 1:-1][inside]
    ring = np.array([grey[row : row + height, column : column + width][inside] for row, column in RING]) - centre
    codes = np.packbits(ring > 0.01, axis=0)[0]
    # After a square root, distances between histograms are close to chi-square ones.
    patterns = np.sqrt(np.bincount(PATTERN_OF[codes], minlength=PATTERNS) / len(codes))
    slope = np.hypot(ring[3] - ring[7], ring[5] - ring[1])
    # The greatest and least curvature: veins are ridges, or furrows.
    mean = (ring[1] + ring[3] + ring[5] + ring[7]) / 2
    spread = np.hypot((ring[3] + ring[7] - ring[1] - ring[5]) / 2, (ring[0] + ring[4] - ring[2] - ring[6]) / 4)
    return [patterns, *(np.arcsinh(50 * _quantiles(each)) for each in (slope, mean + spread, mean - spread))]


def _quantiles(values: Floats) -> Floats:
    return np.asarray(np.sort(values)[[int(share * len(values)) for share in QUANTILES]])
