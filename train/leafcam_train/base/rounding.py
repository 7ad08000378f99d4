"""Store features in a byte each, or fewer once they are compressed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafcam.base.arrays import Floats


def rounded(features: Floats, steps_per_spread: float) -> dict[str, NDArray[Any]]:
    rows = features.reshape(-1, features.shape[-1])
    mean, step = rows.mean(axis=0), rows.std(axis=0) / steps_per_spread + 1e-9
    return {"levels": np.round((features - mean) / step).clip(-127, 127).astype(np.int8), "mean": mean, "step": step}


def unrounded(stored: Mapping[str, NDArray[Any]]) -> Floats:
    return np.asarray(stored["levels"] * stored["step"] + stored["mean"], np.float32)
