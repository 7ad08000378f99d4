"""Describe a leaf's outline, whatever its size, turn and side."""

import numpy as np

from leafcam.base.arrays import Floats, Pixels
from leafcam.shape.contour import largest_region

POINTS = 512
CHORDS = (2, 4, 8, 16, 32, 64, 128)  # half their span, in points: from the teeth to the lobes
HARMONICS = 8
QUANTILES = np.linspace(0.02, 0.98, 9)
WIDTH = (len(CHORDS) + 1) * (HARMONICS + len(QUANTILES)) + 3


def describe_outline(cutout: Pixels) -> Floats:
    corners, region = largest_region(cutout[..., 3] > 127)
    points, length = _evenly_spaced(corners[:, 0] + 1j * corners[:, 1])
    rows, columns = np.nonzero(region)
    unit = len(rows) ** 0.5
    curves = [np.abs(points - complex(columns.mean(), rows.mean())) / unit]
    for span in CHORDS:
        # How far the outline arches out from, or in from, the chord between its neighbours.
        before, after = np.roll(points, span), np.roll(points, -span)
        height = ((points - before).conj() * (after - before)).imag / (np.abs(after - before) + 1)
        curves.append(height / (span * length / POINTS))
    spectra = np.abs(np.fft.rfft(curves))[:, 1 : HARMONICS + 1] / POINTS
    axes = np.linalg.eigvalsh(np.cov(rows, columns, ddof=0)) + 1
    whole = np.log([length / unit, *(axes / unit**2)])
    return np.concatenate([np.sqrt(spectra).ravel(), np.quantile(curves, QUANTILES, axis=1).ravel(), whole])


def _evenly_spaced(corners: np.ndarray) -> tuple[np.ndarray, float]:
    # Smoothing takes out the pixels' staircase, whose length depends on the turn.
    for _ in range(3):
        corners = (np.roll(corners, 1) + 2 * corners + np.roll(corners, -1)) / 4
    closed = np.r_[corners, corners[:1]]
    along = np.r_[0, np.cumsum(np.abs(np.diff(closed)))]
    return np.interp(np.linspace(0, along[-1], POINTS, endpoint=False), along, closed), float(along[-1]) + 1
