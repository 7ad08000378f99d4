"""What both kinds of fine-tuning need: which photos to hold back, an order for the rest, and a head to start from."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from leafcam.base.arrays import Floats, Integers, Mask
from leafcam_train.adapting.schooling import NO_LABEL, Head
from leafcam_train.data.folds import positions

HELD_BACK = 0.25


def shown(labels: Integers, groups: Integers) -> Mask:
    """Without the last groups of each label, on which `train` can then calibrate and score."""
    position = positions(labels, groups)
    last = [groups[labels == label][position[labels == label].argmax()] for label in np.unique(labels)]
    return np.asarray((position < 1 - HELD_BACK) & ~np.isin(groups, last))


def shuffled(count: int, draws: int, seed: int) -> Integers:
    """Each of `count` once in every round."""
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.permutation(count) for _ in range(-(-draws // count))])[:draws]


def head_for(features: Floats, labels: Integers) -> Head:
    """A head that starts at random would send the network off in random directions."""
    mean, variance = features.mean(axis=0), features.var(axis=0)
    scale, known = np.sqrt(variance + 0.02 * variance.mean() + 1e-12), labels != NO_LABEL
    softmax = LogisticRegression(C=0.01, max_iter=60).fit((features[known] - mean) / scale, labels[known])
    kernel, bias = softmax.coef_.T, softmax.intercept_
    if len(bias) == 1:  # For two labels, scikit-learn gives the second's alone.
        kernel, bias = np.c_[0 * kernel, kernel], np.r_[0, bias]
    return Head(mean, scale, kernel, bias)
