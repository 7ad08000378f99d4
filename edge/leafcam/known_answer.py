"""A bundle's test of itself: a drawn leaf, and what each network and forest made of it at conversion."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from leafcam.arrays import Floats
from leafcam.errors import ModelError
from leafcam.model import Model, Network

KnownAnswer = Mapping[str, NDArray[Any]]

MIN_COSINE = 0.98  # Arm and x86 round dynamic-range arithmetic differently.
REMEDY = "Update ai-edge-litert and leafcam, or convert the model again"


def record_known_answer(leaf: Image.Image, model: Model, networks: Mapping[str, Network]) -> KnownAnswer:
    known: dict[str, NDArray[Any]] = {"leaf": np.asarray(leaf)}
    known |= {f"features/{name}": _features(leaf, network) for name, network in networks.items()}
    for index, stage in enumerate(model.stages):
        point = stage.project(np.concatenate([known[f"features/{name}"] for name in stage.networks]))
        known |= {f"point/{index}": point, f"votes/{index}": stage.forest.votes(point)}
    return known


def check_known_answer(known: KnownAnswer, model: Model, networks: Mapping[str, Network]) -> None:
    for name, network in networks.items():
        agreement = cosine(_features(Image.fromarray(known["leaf"]), network), known[f"features/{name}"])
        if not agreement >= MIN_COSINE:
            raise ModelError(f"The network {name} fails its self-test (cosine {agreement:.3f})", REMEDY)
    for index, stage in enumerate(model.stages):
        if not np.allclose(stage.forest.votes(known[f"point/{index}"]), known[f"votes/{index}"], rtol=0, atol=1e-6):
            raise ModelError(f"Forest {index} fails its self-test", REMEDY)


def cosine(first: Floats, second: Floats) -> float:
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-12))


def _features(leaf: Image.Image, network: Network) -> Floats:
    return network.features(network.frame(leaf, (0, 0, *leaf.size), network.size))
