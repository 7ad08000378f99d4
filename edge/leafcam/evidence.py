"""Gather the evidence of one photo, or of several photos of one plant."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from leafcam.arrays import Floats
from leafcam.copies import are_copies, fingerprint
from leafcam.decision import Evidence, flaw
from leafcam.model import Model
from leafcam.sighting import Sighting

# Photos of one plant tend to fail alike. With this correlation, any number of them count as 1.5 at most.
ERROR_CORRELATION = 2 / 3


def gather(model: Model, sightings: Sequence[Sighting]) -> Evidence:
    fit = _distinct([each for each in sightings if each.leaf_found and not flaw(each.quality, model.thresholds)]) or [
        sightings[0]
    ]
    # A stray photo of the ground must not outvote, or ride along with, the photos of leaves.
    used = [each for each in fit if each.familiarity >= model.thresholds.familiarity] or fit
    plants = pooled([each.plants for each in used])
    plant = int(plants.argmax())
    likeness = [
        each.familiarity if each.plant == plant else model.gallery.familiarity(each.point, plant) for each in fit
    ]
    kinds = None
    if stage := model.kind_stages.get(model.plant_stage.classes[plant]):
        kinds = pooled(
            [
                stage.calibration.probabilities(each.votes(stage), familiarity)
                for each, familiarity in zip(fit, likeness, strict=True)
                if each in used
            ]
        )
    # Familiarity is averaged over every fit photo, or a stranger would get in by trying often enough.
    return Evidence(
        used[0].quality, sum(likeness) / len(fit), plants, kinds, _agree(used, plant, model), used[0].leaf_found
    )


def pooled(probabilities: Sequence[Floats]) -> Floats:
    count = len(probabilities)
    if count == 1:
        return probabilities[0]
    worth = count / (1 + (count - 1) * ERROR_CORRELATION)
    scores = worth * np.log(np.maximum(probabilities, 1e-12)).mean(axis=0)
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())


def _distinct(sightings: Sequence[Sighting]) -> list[Sighting]:
    if len(sightings) < 2:
        return list(sightings)
    marks = np.array([each.point for each in sightings]), np.array([fingerprint(each.image) for each in sightings])
    repeats = np.count_nonzero(np.tril(are_copies(*marks, *marks), -1), axis=1)
    return [each for each, repeat in zip(sightings, repeats, strict=True) if not repeat]


def _agree(sightings: Sequence[Sighting], plant: int, model: Model) -> bool:
    """Whether most of the photos that name a plant on their own name this one."""
    named = Counter(each.plant for each in sightings if each.plants[each.plant] >= model.thresholds.plant_confidence)
    return not named or 2 * named[plant] > named.total()
