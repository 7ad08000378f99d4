"""Decide what to stand behind. Training, evaluation and the device all call `decide`."""

from dataclasses import dataclass

import numpy as np

from leafcam.base.arrays import Floats
from leafcam.imaging.quality import Quality
from leafcam.inference.answer import Answer, Guess, Status
from leafcam.model import Model, Thresholds

GUESSES = 3
REASONS = {
    "dark": "Too dark to judge. Uncover the lens, or add light.",
    "blank": "The frame is almost blank. Uncover the lens and point it at a leaf.",
    "blurred": "Too blurred to judge. Clear the lens, hold still and let the camera focus.",
    "no-leaf": "There is no single leaf on a plain ground. Lay one whole leaf flat on a plain sheet.",
    "mixed": "These photos seem to show different plants. Identify them one by one.",
    "unfamiliar": "Unlike the plants that the model was taught. If it is one of them, fill the frame with one leaf.",
    "plant-unsure": "Not sure which plant this is. Try another leaf, or combine several photos.",
    "kind-unsure": "Sure of the plant, but not of its kind. Try a closer photo, or combine several.",
    "one-kind": "The model was taught only one kind of this plant, so it cannot judge the kind.",
    "sure": "A close match to the training photos.",
}


@dataclass(frozen=True)
class Evidence:
    quality: Quality
    familiarity: float  # to the likeliest plant
    plants: Floats  # the probability of each
    kinds: Floats | None  # given the likeliest plant, where it has a second stage
    photos_agree: bool = True
    leaf_found: bool = True


def decide(model: Model, evidence: Evidence) -> Answer:
    first, *others = np.argsort(-evidence.plants, kind="stable")[:GUESSES].tolist()
    plant, plant_confidence = model.plant_stage.classes[first], float(evidence.plants[first])
    shares = [1.0] if evidence.kinds is None else evidence.kinds.tolist()
    best, *rivals = _ranked(
        [Guess(label, plant_confidence * share) for label, share in zip(model.labels_of(plant), shares, strict=True)]
    )
    for index in others:
        # The second stages of other plants have not run, so those guesses stop at the plant.
        other = model.plant_stage.classes[index]
        rivals.append(
            Guess((other,) if other in model.kind_stages else model.labels_of(other)[0], float(evidence.plants[index]))
        )

    limits = model.thresholds
    status: Status
    if rule := _refusal(evidence, plant_confidence, limits):
        status, label = "unknown", best.label[:0]
    elif plant in model.sole_kinds:
        status, label, rule = "partial", (plant,), "one-kind"
    elif plant in model.kind_stages and best.confidence < limits.kind_confidence:
        status, label, rule = "partial", (plant,), "kind-unsure"
    else:
        status, label, rule = "identified", best.label, "sure"
    alternatives = tuple(_ranked(rivals)[: GUESSES - 1])
    return Answer(
        status, label, best.label, best.confidence, plant_confidence, rule, REASONS[rule], alternatives, model.id
    )


def flaw(quality: Quality, limits: Thresholds) -> str | None:
    """The rule by which a frame is unfit to judge, if there is one."""
    if quality.brightness < limits.brightness:
        return "dark"
    if quality.contrast < limits.contrast:
        return "blank"
    if quality.sharpness < limits.sharpness:
        return "blurred"
    return None


def _refusal(evidence: Evidence, plant_confidence: float, limits: Thresholds) -> str | None:
    if not evidence.leaf_found:
        return "no-leaf"
    if rule := flaw(evidence.quality, limits):
        return rule
    if not evidence.photos_agree:
        return "mixed"
    if evidence.familiarity < limits.familiarity:
        return "unfamiliar"
    if plant_confidence < limits.plant_confidence:
        return "plant-unsure"
    return None


def _ranked(guesses: list[Guess]) -> list[Guess]:
    return sorted(guesses, key=lambda guess: -guess.confidence)
