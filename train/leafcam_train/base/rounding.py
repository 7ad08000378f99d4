"""Store features in a byte each, or fewer once they are compressed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafcam.base.arrays import Floats

Rounded = Mapping[str, NDArray[Any]]


def rounded(features: Floats, steps_per_spread: float) -> Rounded:
    return rounded_in_batches([features], len(features), features, steps_per_spread)


def rounded_in_batches(batches: Iterable[Floats], count: int, typical: Floats, steps_per_spread: float) -> Rounded:
    """`typical` features set the scale, for `count` in all."""
    rows = typical.reshape(-1, typical.shape[-1])
    mean, step = rows.mean(axis=0), rows.std(axis=0) / steps_per_spread + 1e-9
    levels, start = np.empty((count, *typical.shape[1:]), np.int8), 0
    for batch in batches:
        levels[start : start + len(batch)] = np.round((batch - mean) / step).clip(-127, 127)
        start += len(batch)
    return {"levels": levels, "mean": mean, "step": step}


def unrounded(stored: Rounded, which: int | slice | Sequence[int] = slice(None)) -> Floats:
    return np.asarray(stored["levels"][which] * stored["step"] + stored["mean"], np.float32)
