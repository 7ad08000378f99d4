"""How well guesses agree with the truth, class by class and beyond chance."""

import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats.contingency import association
from sklearn.metrics import cohen_kappa_score, confusion_matrix, matthews_corrcoef, precision_recall_fscore_support

from leafcam.base.arrays import Integers
from leafcam.base.labels import Label
from leafcam_train.base.metrics import share


def classification(truths: Sequence[Label], guesses: Sequence[Label]) -> dict[str, Any]:
    labels = sorted({*truths, *guesses})
    numbers = {label: number for number, label in enumerate(labels)}
    true, guessed = (np.array([numbers[label] for label in each]) for each in (truths, guesses))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "A single label was found|The number of unique classes")
        matrix = confusion_matrix(true, guessed)
        precision, recall, f1, support = precision_recall_fscore_support(true, guessed, zero_division=0)
        statistics = agreement(true, guessed, matrix)
    present = support > 0
    return {
        "accuracy": share((true == guessed).tolist()),
        "macro": {
            name: float(values[present].mean())
            for name, values in (("precision", precision), ("recall", recall), ("f1", f1))
        },
        "labels": [
            {
                "label": label,
                "precision": float(precision[at]) if matrix[:, at].any() else None,
                "recall": float(recall[at]) if present[at] else None,
                "f1": float(f1[at]),
                "support": int(support[at]),
            }
            for at, label in enumerate(labels)
        ],
        "confusion": matrix.tolist(),
        "agreement": statistics,
    }


def agreement(true: Integers, guessed: Integers, matrix: Integers) -> dict[str, Any] | None:
    """None where the photos have one label only: then there is no chance agreement to go beyond."""
    if len(set(true)) < 2:
        return None
    kappa = float(cohen_kappa_score(true, guessed))
    occupied = matrix[matrix.any(axis=1)][:, matrix.any(axis=0)]
    # Scott's pi is kappa with the two sides' label frequencies pooled: kappa of the table plus its transpose.
    scott = cohen_kappa_score(np.r_[true, guessed], np.r_[guessed, true])
    return {
        "cohen_kappa": kappa,
        **kappa_bands(kappa),
        "cramers_v": float(association(occupied, method="cramer")) if min(occupied.shape) > 1 else 0.0,
        "matthews": float(matthews_corrcoef(true, guessed)),
        "scotts_pi": float(scott),
    }


def kappa_bands(kappa: float) -> dict[str, str]:
    kappa = round(kappa, 2)  # The scales are stated to two places.
    landis_koch = ("slight", "fair", "moderate", "substantial", "almost perfect")
    return {
        "landis_koch": "poor" if kappa < 0 else landis_koch[bisect_left((0.2, 0.4, 0.6, 0.8), kappa)],
        "fleiss": "poor" if kappa < 0.4 else "intermediate to good" if kappa <= 0.75 else "excellent",
        "cicchetti": ("poor", "fair", "good", "excellent")[bisect_right((0.4, 0.6, 0.75), kappa)],
    }
