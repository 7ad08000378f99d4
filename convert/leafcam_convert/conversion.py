"""Quantize, transpile, verify and pack; a scheme that fails gives way to a safer one."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from leafcam.arrays import Pixels
from leafcam.atomic import replacing
from leafcam.bundle import Bundle, PackedNetwork, write_bundle
from leafcam.classifier import Classifier
from leafcam.decision import Answer
from leafcam.errors import LeafcamError
from leafcam.framing import choose_box, network_input
from leafcam.identifier import Identifier
from leafcam.known_answer import record_known_answer
from leafcam.model import Model, Network, Stage
from leafcam.runtime import LiteNetwork
from leafcam.terminal import warn
from leafcam_convert.old_runtime import too_new, with_old_dense_layers
from leafcam_convert.quantize import quantize, schemes_for
from leafcam_convert.transpile import largest_difference, transpile
from leafcam_convert.verify import MIN_COSINE, compare_answers, feature_agreement
from leafcam_train.drawn import DEMO_PLANTS, draw_leaf
from leafcam_train.model_folder import Sample, Trained
from leafcam_train.networks.running import KerasNetwork
from leafcam_train.progress import progress
from leafcam_train.weighted_forest import WeightedForest

AGREEMENT_PHOTOS = 48
REMEDY = "Nothing was written. Install the versions in constraints.txt, and train again"


@dataclass(frozen=True)
class Candidate:
    packed: PackedNetwork
    network: Network
    cosine: float


def convert(trained: Trained, output: Path, weights_folder: Path | None = None, old_runtime: bool = False) -> Bundle:
    networks = trained.load_networks(weights_folder)
    (model, gap), (twin, twin_gap) = _transpiled(trained.model), _transpiled(trained.twin)
    photos, truths = trained.check_photos, [sample.label for sample in trained.check_photos]
    float_answers = _answers(Classifier(trained.twin, networks), photos, "Float model")
    candidates = {name: _candidates(name, network, trained, old_runtime) for name, network in networks.items()}
    chosen = {name: _first(name, each) for name, each in candidates.items()}

    def pack(content: Model, verification: dict[str, object], path: Path) -> Bundle:
        leaf = draw_leaf(DEMO_PLANTS[0], np.random.default_rng(0))
        known = record_known_answer(leaf, content, {name: each.network for name, each in chosen.items()})
        bundle = Bundle(content, {name: each.packed for name, each in chosen.items()}, known, verification)
        write_bundle(bundle, path)
        return bundle

    with replacing(output) as scratch:
        while True:
            pack(twin, {}, scratch)
            comparison = compare_answers(float_answers, _answers(Identifier(scratch), photos, "Bundle"), truths)
            if not comparison.failure:
                break
            worst = min(chosen, key=lambda name: chosen[name].cosine)
            warn(f"With {worst} as {chosen[worst].packed.scheme}, {comparison.failure}.")
            chosen[worst] = _first(worst, candidates[worst], comparison.failure)
        verification = {
            "cosines": {name: each.cosine for name, each in chosen.items()},
            "forest_difference": max(gap, twin_gap),
            "held_out": asdict(comparison),
            "loads_on_tflite_runtime": not any(too_new(each.packed.flatbuffer) for each in chosen.values()),
        }
        bundle = pack(model, verification, scratch)
        Identifier(scratch).self_test()
    return bundle


def _candidates(name: str, network: KerasNetwork, trained: Trained, old_runtime: bool) -> Iterator[Candidate]:
    """The network in each scheme that keeps its features, smallest first."""
    ranges = _views(trained.range_photos, network.size)
    checks = _views(trained.check_photos[:: len(trained.check_photos) // AGREEMENT_PHOTOS + 1], network.size)
    expected = np.array([network.features(view) for view in checks])
    for scheme in schemes_for(name):
        warn(f"Quantizing {name} to {scheme}")
        flatbuffer = quantize(network, scheme, ranges)
        if old_runtime:
            flatbuffer = with_old_dense_layers(flatbuffer)
            if refused := too_new(flatbuffer):
                warn(f"As {scheme}, {name} needs {refused[0]}, which tflite-runtime 2.14 lacks.")
                continue
        lite = LiteNetwork(name, network.size, flatbuffer)
        agreement = feature_agreement(expected, np.array([lite.features(view) for view in checks]))
        if agreement >= MIN_COSINE:
            yield Candidate(PackedNetwork(network.size, scheme, flatbuffer), lite, agreement)
        else:
            warn(f"As {scheme}, {name} keeps a cosine of only {agreement:.3f} to its float features.")


def _first(name: str, candidates: Iterator[Candidate], failure: str = "its features change") -> Candidate:
    candidate = next(candidates, None)
    if candidate is None:
        raise LeafcamError(f"Even with {name} in the safest scheme, {failure}", REMEDY)
    return candidate


def _transpiled(model: Model) -> tuple[Model, float]:
    stages: list[Stage] = []
    gaps = []
    for stage in progress(model.stages, "Transpiling", "forest"):
        assert isinstance(stage.forest, WeightedForest)
        forest = transpile(stage.forest)
        gaps.append(largest_difference(stage.forest, forest))
        stages.append(replace(stage, forest=forest))
    return replace(
        model, plant_stage=stages[0], kind_stages=dict(zip(model.kind_stages, stages[1:], strict=True))
    ), max(gaps)


def _views(samples: Sequence[Sample], size: int) -> list[Pixels]:
    return [network_input(image, choose_box(image), size) for image in (sample.image for sample in samples)]


def _answers(classifier: Classifier, samples: Sequence[Sample], title: str) -> list[Answer]:
    return [classifier.identify(sample.image) for sample in progress(samples, title)]
