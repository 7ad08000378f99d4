"""ReliefF: a feature has merit if it differs between near samples of two classes, and not of one."""

import numpy as np
from scipy.spatial.distance import cdist

from leafcam.base.arrays import Floats, Integers

NEIGHBOURS = 10
MAX_SAMPLES = 400


def relieff(X: Floats, y: Integers) -> Floats:
    scaled = (X - X.min(axis=0)) / np.maximum(np.ptp(X, axis=0), 1e-12)
    priors = np.bincount(y) / len(y)
    samples = np.arange(0, len(X), len(X) // MAX_SAMPLES + 1)
    merit = np.zeros(X.shape[1])
    for sample, distances in zip(samples, cdist(scaled[samples], scaled, "cityblock"), strict=True):
        order = np.argsort(distances, kind="stable")
        order = order[order != sample]
        for target in np.unique(y[order]):
            gap = np.abs(scaled[order[y[order] == target][:NEIGHBOURS]] - scaled[sample]).mean(axis=0)
            merit += -gap if target == y[sample] else gap * priors[target] / (1 - priors[y[sample]])
    return merit / len(samples)
