"""Fit the space that teaching works in, and how far to trust it, by teaching held-out plants as a user would."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from leafcam.base.arrays import Floats, Integers, Mask
from leafcam.base.labels import Label
from leafcam.model.teaching import Teaching, Trust, unit
from leafcam_train.learners.fusion import PcaFusion

AXES, MIN_AXES = 320, 24
SHRINKAGE = 0.3
SHOT_COUNTS = (1, 3, 5, 10, 20)
MIN_PHOTOS_TO_TRY = 8
TRIED = 30  # photos of each sort, for each name that is taught
# For each photo of a taught plant, how many are met of trained plants, of strangers shot alike, and of others.
MET = (4.0, 0.3, 2.5)


def fit_teaching(
    features: Floats,
    labels: Sequence[Label],
    others: Floats,
    species: Integers,
    sources: Integers,
    seed: int,
    caution: float = 0,
) -> Teaching:
    """`labels` are those of `features`, in the order that the photos were taken. The next three are about other plants.

    `caution` is taken off the log of the odds on every taught name.
    """
    rows = np.concatenate([features, others])
    # With more axes than this, the training photos would each have some of their own, and new ones would seem apart.
    fusion = PcaFusion(min(AXES, max(len(rows) // 12, MIN_AXES))).fit(rows)
    names = sorted(set(labels))
    classes = np.concatenate([[names.index(label) for label in labels], len(names) + species]).astype(int)
    projection = np.ascontiguousarray(_evening_out(fusion.transform(rows), classes) @ fusion.matrix_, np.float32)
    points = unit((rows - fusion.mean_) @ projection.T)
    totals = np.zeros((classes.max() + 1, len(projection)), np.float32)
    np.add.at(totals, classes, points)
    centres, cohort = np.split(unit(totals), [len(names)])
    teaching = Teaching(fusion.mean_, projection, tuple(names), centres, cohort)

    # No photo may be its own rival: a trained label's centre is taken without it, and a stranger's species is unknown.
    cosines, own = points @ unit(totals).T, np.arange(len(points)) < len(labels)
    cosines[np.arange(len(points)), classes] = own * np.einsum("ij,ij->i", points, unit(totals[classes] - points))
    plants = np.unique([label[0] for label in names], return_inverse=True)[1]
    plant_of = np.concatenate([plants, len(names) + np.arange(len(cohort))])
    sources = np.concatenate([np.full(len(labels), -1), sources])
    rng = np.random.default_rng(seed)
    trials: list[tuple[Floats, Mask, Floats]] = []
    for plant in np.flatnonzero(np.bincount(plant_of[classes]) >= MIN_PHOTOS_TO_TRY):
        members = plant_of[classes] == plant
        alike = sources == sources[members][0]
        met = own & ~members, ~own & ~members & alike, ~own & ~members & ~alike
        trials += _trials(points, cosines, plant_of != plant, len(names), classes, members, met, rng)
    if not trials or not (truths := np.concatenate([each[1] for each in trials])).any() or truths.all():
        return teaching
    measures, _, weights = map(np.concatenate, zip(*trials, strict=True))
    fitted = LogisticRegression(C=100, fit_intercept=False, max_iter=500).fit(
        measures, truths, weights / weights.mean()
    )
    trust = Trust(*fitted.coef_[0].tolist())
    return replace(teaching, trust=replace(trust, offset=trust.offset - caution))


def _evening_out(points: Floats, classes: Integers) -> Floats:
    """Shrink the directions in which photos of one plant differ, such as those of light and ground."""
    counts, totals = np.bincount(classes), np.zeros((classes.max() + 1, points.shape[1]))
    np.add.at(totals, classes, points)
    residuals = points - (totals / counts[:, None])[classes]
    spreads, axes = np.linalg.eigh(residuals.T @ residuals)
    return np.asarray((axes / np.sqrt((1 - SHRINKAGE) * spreads / (spreads.mean() + 1e-12) + SHRINKAGE)).T)


def _trials(
    points: Floats,
    cosines: Floats,
    remaining: Mask,
    trained: int,
    classes: Integers,
    members: Mask,
    met: Sequence[Mask],
    rng: np.random.Generator,
) -> Iterator[tuple[Floats, Mask, Floats]]:
    """Teach one plant from earlier photos of each of its labels, and meet its later ones among others."""
    runs = [np.array_split(np.flatnonzero(classes == each), 2) for each in np.unique(classes[members])]
    earlier, later = map(np.concatenate, zip(*runs, strict=True))
    for count in (count for count in SHOT_COUNTS if count <= len(earlier)):
        centre = unit(points[rng.choice(earlier, count, replace=False)].sum(axis=0))
        for pool, weight in zip((later, *map(np.flatnonzero, met)), (1.0, *MET), strict=True):
            if len(tried := rng.permutation(pool)[:TRIED]):
                to_rivals, to_cohort = np.split(cosines[tried] * remaining, [trained], axis=1)
                measures = Teaching.measures(points[tried] @ centre, to_rivals, to_cohort, count)
                yield measures, members[tried], np.full(len(tried), weight / len(tried))
