"""A bundle's test of itself: a drawn leaf, and what each extractor and voter made of it at conversion."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from leafcam.base.arrays import Floats
from leafcam.base.errors import ModelError
from leafcam.model import Model
from leafcam.model.extractor import Extractor

KnownAnswer = Mapping[str, NDArray[Any]]

MIN_COSINE = 0.98  # Arm and x86 round dynamic-range arithmetic differently.
REMEDY = "Update ai-edge-litert and leafcam, or convert the model again"


def record_known_answer(leaf: Image.Image, model: Model, extractors: Mapping[str, Extractor]) -> KnownAnswer:
    features = {name: _features(leaf, extractor) for name, extractor in extractors.items()}
    known = {"leaf": np.asarray(leaf)} | {f"features/{name}": each for name, each in features.items()}
    for index, stage in enumerate(model.stages):
        point = stage.point_of(features.__getitem__)
        known |= {f"point/{index}": point, f"votes/{index}": stage.voter.votes(point)}
    return known


def check_known_answer(known: KnownAnswer, model: Model, extractors: Mapping[str, Extractor]) -> None:
    for name, extractor in extractors.items():
        agreement = cosine(_features(Image.fromarray(known["leaf"]), extractor), known[f"features/{name}"])
        if not agreement >= MIN_COSINE:
            raise ModelError(f"The network {name} fails its self-test (cosine {agreement:.3f})", REMEDY)
    for index, stage in enumerate(model.stages):
        if not np.allclose(stage.voter.votes(known[f"point/{index}"]), known[f"votes/{index}"], rtol=0, atol=1e-6):
            raise ModelError(f"Forest {index} fails its self-test", REMEDY)


def cosine(first: Floats, second: Floats) -> float:
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-12))


def _features(leaf: Image.Image, extractor: Extractor) -> Floats:
    return extractor.features(extractor.view(leaf, (0, 0, *leaf.size), extractor.size))
