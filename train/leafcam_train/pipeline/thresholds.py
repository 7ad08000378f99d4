"""Set the points at which the model stops answering, from held-out training photos alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from leafcam.base.arrays import Floats
from leafcam.base.labels import Label
from leafcam.imaging.quality import Quality
from leafcam.inference.answer import Answer
from leafcam.model import Model, Thresholds
from leafcam.model.background import Doubt
from leafcam_train.base.metrics import health_is_right, is_checkable
from leafcam_train.learners.backgrounds import fit_doubt
from leafcam_train.pipeline.held_out import HeldOut
from leafcam_train.pipeline.strangers import Confidences

# Held-out photos are easier than a new day's, so these sit above what is promised: 95% and 85%.
PLANT_PRECISION = 0.955
KIND_PRECISION = 0.90
MIN_CONFIDENCE = 0.6
# With a background, confidence has "none of these" taken off, so the same answers come out lower.
DOUBTED_PRECISION, MIN_DOUBTED_CONFIDENCE = 0.952, 0.5
HEALTH_PRECISION = 0.92
SHORTLIST_RIGHT = 0.9
MIN_SHORTLIST_SHARE = 0.02
STRANGERS_REFUSED = 0.9  # of the model's own plants, left out in turn
OTHERS_REFUSED = 0.99  # A new place has harder strangers than the background has.
# How often a photo is taken to show a known plant, another plant, and one as like them as they are like each other.
MET_SHARES = (0.8, 0.15, 0.05)
KNOWN_REFUSED = (0.02, 0.05)  # as unfamiliar: the least and the most
# A small gallery finds its own photos barely more familiar than strangers, which matters where no background helps.
FEW_REFUSED, MAX_REFUSED_OF_FEW = 8, 0.3
KNOWN_NAMED = 0.9  # Refusing strangers may cost no more answers than this leaves.
MAX_CONFIDENCE = 0.99
# A frame is unfit at this share of what the poorest hundredth of the training photos have.
QUALITY_SHARES = Quality(brightness=0.4, contrast=0.3, sharpness=0.6)


def doubt_from(known: Confidences, others: Confidences, left_out: Confidences) -> Doubt:
    groups = [
        (each, share) for each, share in zip((known, others, left_out), MET_SHARES, strict=True) if len(each.odds)
    ]
    if len(groups) == 1:
        return Doubt()
    weights = np.concatenate([np.full(len(each.odds), share / len(each.odds)) for each, share in groups])
    familiarity, _, odds = np.concatenate([each for each, _ in groups], axis=1)
    return fit_doubt(odds, familiarity, np.arange(len(odds)) < len(known.odds), weights / weights.sum())


def set_thresholds(draft: Model, held_out: HeldOut, others: Confidences, left_out: Confidences) -> Model:
    """Each in turn, on the answers that the ones before it let through. The draft has its `frame_thresholds`."""
    truths, limits = held_out.truths, replace(draft.thresholds, health_confidence=0.0, shortlist_share=0.0)

    def answers() -> list[Answer]:
        return held_out.answers(replace(draft, thresholds=limits))

    loose = answers()
    strangers, refused = (others, OTHERS_REFUSED) if len(others.odds) else (left_out, STRANGERS_REFUSED)
    stopping = stranger_threshold(loose, strangers, limits, refused)
    limits = replace(limits, plant_confidence=max(plant_threshold(loose, truths, bool(draft.background)), stopping))
    limits = replace(limits, kind_confidence=kind_threshold(answers(), truths))
    named = answers()
    limits = replace(
        limits, health_confidence=health_threshold(named, truths), shortlist_share=shortlist_share(named, truths)
    )
    return replace(draft, thresholds=limits)


def frame_thresholds(
    qualities: Sequence[Quality], known: Floats, strangers: Floats, doubted: bool = False
) -> Thresholds:
    """Thresholds on quality and familiarity; those on confidence are left open."""
    brightness, contrast, sharpness = (np.quantile(qualities, 0.01, axis=0) * QUALITY_SHARES).tolist()
    affordable = np.clip(
        FEW_REFUSED / len(known), KNOWN_REFUSED[1], KNOWN_REFUSED[1] if doubted else MAX_REFUSED_OF_FEW
    )
    least, most = np.quantile(known, (KNOWN_REFUSED[0], affordable))
    wanted = np.quantile(strangers, STRANGERS_REFUSED) if len(strangers) else most
    return Thresholds(brightness, contrast, sharpness, float(np.clip(wanted, least, most)), 0.0, 0.0)


def plant_threshold(answers: Sequence[Answer], truths: Sequence[Label], doubted: bool = False) -> float:
    named = [(a.plant_confidence, a.best[0] == truth[0]) for a, truth in zip(answers, truths, strict=True) if a.label]
    precision, least = (DOUBTED_PRECISION, MIN_DOUBTED_CONFIDENCE) if doubted else (PLANT_PRECISION, MIN_CONFIDENCE)
    return _lowest_confidence(named, precision, least)


def stranger_threshold(
    answers: Sequence[Answer], strangers: Confidences, limits: Thresholds, refused: float = STRANGERS_REFUSED
) -> float:
    """The plant confidence that stops most strangers, as far as the known plants can afford it."""
    if not len(strangers.confidence):
        return 0.0
    affordable = np.quantile([answer.plant_confidence if answer.label else 0 for answer in answers], 1 - KNOWN_NAMED)
    return float(min(np.quantile(passing(strangers, limits), refused), affordable, MAX_CONFIDENCE))


def passing(photos: Confidences, limits: Thresholds) -> Floats:
    """Their confidence, or 0 where they are too unfamiliar for it to count."""
    return np.where(photos.familiarity < limits.familiarity, 0, photos.confidence)


def refused_share(strangers: Confidences, limits: Thresholds) -> float | None:
    refused = (strangers.familiarity < limits.familiarity) | (strangers.confidence < limits.plant_confidence)
    return float(refused.mean()) if len(refused) else None


def kind_threshold(answers: Sequence[Answer], truths: Sequence[Label]) -> float:
    named = [
        (answer.confidence, answer.best == truth)
        for answer, truth in zip(answers, truths, strict=True)
        if len(answer.label) > 1 and truth != answer.best[:1]
    ]
    return _lowest_confidence(named, KIND_PRECISION)


def health_threshold(answers: Sequence[Answer], truths: Sequence[Label]) -> float:
    """Set where the kind is unsure, since elsewhere the kind itself says it."""
    said = [
        (answer.health_confidence or 0, health_is_right(answer, truth))
        for answer, truth in zip(answers, truths, strict=True)
        if answer.health and answer.rule == "kind-unsure" and is_checkable(answer, truth)
    ]
    return _lowest_confidence(said, HEALTH_PRECISION)


def shortlist_share(answers: Sequence[Answer], truths: Sequence[Label]) -> float:
    """The most that the true kind's share can be asked to be. A wrong plant counts as a miss."""
    shares = [
        sum(guess.confidence for guess in answer.shortlist if guess.label == truth) / answer.plant_confidence
        for answer, truth in zip(answers, truths, strict=True)
        if answer.rule == "kind-unsure" and is_checkable(answer, truth)
    ]
    # The rank that conformal prediction takes: with few photos it errs towards a longer list.
    rank = int((1 - SHORTLIST_RIGHT) * (len(shares) + 1))
    return max(sorted(shares)[rank - 1] if rank else 0, MIN_SHORTLIST_SHARE)


def _lowest_confidence(named: list[tuple[float, bool]], precision: float, least: float = MIN_CONFIDENCE) -> float:
    """The lowest threshold above which the answers are right often enough."""
    confidences, right = np.array(sorted(named, reverse=True), float).reshape(-1, 2).T
    good_enough = np.flatnonzero(np.cumsum(right) >= precision * np.arange(1, len(right) + 1))
    if len(good_enough) and good_enough[-1] == len(right) - 1:
        return least
    # Calibrated answers at the wanted precision meet it by definition, so go no higher.
    return float(np.clip(confidences[good_enough[-1]] if len(good_enough) else 1, least, precision))
