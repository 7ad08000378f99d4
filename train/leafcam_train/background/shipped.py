"""The background that comes with leafcam: features of openly licensed photos, in a file for each backbone."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafcam.base.errors import LeafcamError
from leafcam_train.background import Others
from leafcam_train.features import FeatureSource
from leafcam_train.features.pretrained import BackboneFeatures

FOLDER = Path(__file__).parent
STEPS_PER_SPREAD = 3  # Rounding to this adds a hundredth to a feature's variance, and leaves under four bits of it.


def save_shipped(others: Others, source: BackboneFeatures) -> Path:
    mean, step = others.features.mean(axis=0), others.features.std(axis=0) / STEPS_PER_SPREAD + 1e-9
    levels = np.round((others.features - mean) / step).clip(-127, 127).astype(np.int8)
    about: dict[str, Any] = {
        "names": others.names,
        "sources": others.sources,
        "digests": others.digests,
        "made_by": source.identity,
    }
    path = FOLDER / f"{source.name}.npz"
    np.savez_compressed(path, allow_pickle=False, levels=levels, mean=mean, step=step, **about)
    return path


def load_shipped(source: FeatureSource) -> Others | None:
    path = FOLDER / f"{source.name}.npz"
    if not (isinstance(source, BackboneFeatures) and path.exists()):
        return None
    with np.load(path, allow_pickle=False) as stored:
        if stored["made_by"] != source.identity:
            raise LeafcamError(
                f"The shipped background was made by {stored['made_by']}, not by {source.identity}",
                "Rebuild it with 'make background', or install leafcam again",
            )
        features = stored["levels"] * stored["step"] + stored["mean"]
        return Others(features, stored["names"], stored["sources"], stored["digests"])


def shipped_digests(extractor: str) -> NDArray[np.uint32]:
    path = FOLDER / f"{extractor}.npz"
    return np.load(path, allow_pickle=False)["digests"] if path.exists() else np.empty(0, np.uint32)
