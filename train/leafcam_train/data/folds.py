"""Split rows so that a group of photos is never on both sides.

Photos taken one after another often show one leaf on one surface. So each label is cut into runs, in
the order of its rows; dealing it out at random would flatter every score and threshold.
"""

import numpy as np

from leafcam.base.arrays import Floats, Integers, Mask

NEVER_HELD_OUT = -1


def positions(labels: Integers, groups: Integers) -> Floats:
    """How far through its label's groups each row's group comes, from 0 to 1."""
    _, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    position = np.zeros(len(first_rows))
    for label in np.unique(labels):
        own = np.flatnonzero(labels[first_rows] == label)
        position[own[np.argsort(first_rows[own])]] = (np.arange(len(own)) + 0.5) / max(len(own), 1)
    return np.asarray(position[group_of_row])


def assign_folds(labels: Integers, groups: Integers, count: int, seed: int, scored: Mask | None = None) -> Integers:
    """Each row's fold, stratified by label. Groups with no `scored` row are NEVER_HELD_OUT."""
    rows = np.arange(len(labels)) if scored is None else np.flatnonzero(scored)
    # Each label starts at a fold of its own, or those with few groups would all fill the same folds.
    starts = np.random.default_rng(seed).integers(count, size=labels.max() + 1)
    folds = ((positions(labels[rows], groups[rows]) * count).astype(int) + starts[labels[rows]]) % count
    fold_of_group = dict(zip(groups[rows][::-1].tolist(), folds[::-1].tolist(), strict=True))
    return np.array([fold_of_group.get(group, NEVER_HELD_OUT) for group in groups.tolist()])


def held_out_masks(folds: Integers) -> list[Mask]:
    """For each fold, its rows; a fold that would leave nothing to fit on is left out."""
    masks = [folds == fold for fold in np.unique(folds) if fold != NEVER_HELD_OUT]
    return [mask for mask in masks if not mask.all()]
