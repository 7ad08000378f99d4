"""Set the points at which the model stops answering, from held-out training photos alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from leafcam.base.arrays import Floats
from leafcam.base.labels import Label
from leafcam.imaging.quality import Quality
from leafcam.inference.answer import Answer
from leafcam.model import Model, Thresholds
from leafcam_train.pipeline.held_out import HeldOut
from leafcam_train.pipeline.strangers import Strangers

# Held-out photos are easier than a new day's, so these sit above what is promised: 95% and 85%.
PLANT_PRECISION = 0.955
KIND_PRECISION = 0.90
MIN_CONFIDENCE = 0.6
STRANGERS_REFUSED = 0.9
KNOWN_REFUSED = (0.02, 0.05)  # as unfamiliar: the least and the most
# A small gallery knows little, and finds its own held-out photos barely more familiar than strangers.
FEW_REFUSED, MAX_REFUSED_OF_FEW = 8, 0.3
KNOWN_NAMED = 0.9  # Refusing strangers may cost no more answers than this leaves.
MAX_CONFIDENCE = 0.99
# A frame is unfit at this share of what the poorest hundredth of the training photos have.
QUALITY_SHARES = Quality(brightness=0.4, contrast=0.3, sharpness=0.6)


def set_thresholds(draft: Model, held_out: HeldOut, strangers: Strangers) -> Model:
    """Each in turn, on the answers that the ones before it let through. The draft has its `frame_thresholds`."""
    answers, limits = held_out.answers(draft), draft.thresholds
    plant_confidence = max(plant_threshold(answers, held_out.truths), stranger_threshold(answers, strangers, limits))
    limits = replace(limits, plant_confidence=plant_confidence)
    kind_confidence = kind_threshold(held_out.answers(replace(draft, thresholds=limits)), held_out.truths)
    return replace(draft, thresholds=replace(limits, kind_confidence=kind_confidence))


def frame_thresholds(qualities: Sequence[Quality], known: Floats, strangers: Floats) -> Thresholds:
    """Thresholds on quality and familiarity; those on confidence are left open."""
    brightness, contrast, sharpness = (np.quantile(qualities, 0.01, axis=0) * QUALITY_SHARES).tolist()
    affordable = np.clip(FEW_REFUSED / len(known), KNOWN_REFUSED[1], MAX_REFUSED_OF_FEW)
    least, most = np.quantile(known, (KNOWN_REFUSED[0], affordable))
    wanted = np.quantile(strangers, STRANGERS_REFUSED) if len(strangers) else most
    return Thresholds(brightness, contrast, sharpness, float(np.clip(wanted, least, most)), 0.0, 0.0)


def plant_threshold(answers: Sequence[Answer], truths: Sequence[Label]) -> float:
    named = [(a.plant_confidence, a.best[0] == truth[0]) for a, truth in zip(answers, truths, strict=True) if a.label]
    return _lowest_confidence(named, PLANT_PRECISION)


def stranger_threshold(answers: Sequence[Answer], strangers: Strangers, limits: Thresholds) -> float:
    """The plant confidence that stops most strangers, as far as the known plants can afford it."""
    if not len(strangers.confidence):
        return 0.0
    passing = np.where(strangers.familiarity < limits.familiarity, 0, strangers.confidence)
    affordable = np.quantile([answer.plant_confidence if answer.label else 0 for answer in answers], 1 - KNOWN_NAMED)
    return float(min(np.quantile(passing, STRANGERS_REFUSED), affordable, MAX_CONFIDENCE))


def refused_share(strangers: Strangers, limits: Thresholds) -> float | None:
    refused = (strangers.familiarity < limits.familiarity) | (strangers.confidence < limits.plant_confidence)
    return float(refused.mean()) if len(refused) else None


def kind_threshold(answers: Sequence[Answer], truths: Sequence[Label]) -> float:
    named = [
        (answer.confidence, answer.best == truth)
        for answer, truth in zip(answers, truths, strict=True)
        if len(answer.label) > 1 and truth != answer.best[:1]
    ]
    return _lowest_confidence(named, KIND_PRECISION)


def _lowest_confidence(named: list[tuple[float, bool]], precision: float) -> float:
    """The lowest threshold above which the answers are right often enough."""
    confidences, right = np.array(sorted(named, reverse=True), float).reshape(-1, 2).T
    good_enough = np.flatnonzero(np.cumsum(right) >= precision * np.arange(1, len(right) + 1))
    if len(good_enough) and good_enough[-1] == len(right) - 1:
        return MIN_CONFIDENCE
    # Calibrated answers at the wanted precision meet it by definition, so go no higher.
    return float(np.clip(confidences[good_enough[-1]] if len(good_enough) else 1, MIN_CONFIDENCE, precision))
