"""Check a few photos of a plant, before their name is taught."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from leafcam.base.arrays import Floats
from leafcam.base.errors import LeafcamError
from leafcam.base.labels import Label, label_text, labels_agree
from leafcam.imaging.quality import Quality
from leafcam.inference.copies import fingerprint, picture_likeness
from leafcam.inference.decision import MIN_TAUGHT_CONFIDENCE, REASONS, flaw, taught_chances
from leafcam.inference.sighting import Sighting
from leafcam.model import Model
from leafcam.model.teaching import Taught, Teaching, unit

ENOUGH_SHOTS = 5
MAX_SHOTS = 100
MIN_RECOGNISED = 0.6
MIN_LIKENESS = 0.25
SAME_PICTURE = 0.96
REPEAT = "It repeats another photo. Take a different leaf, or the same one from another side."


class Shot(NamedTuple):
    """All that teaching needs of a photo."""

    features: Floats
    quality: Quality
    fingerprint: Floats

    @classmethod
    def of(cls, sighting: Sighting) -> Self:
        reading = sighting.read()
        return cls(reading.features, reading.quality, fingerprint(sighting.image))


@dataclass(frozen=True)
class Trial:
    taught: Taught
    turned_down: Mapping[int, str]  # the reason, by the photo's place among those given
    odd: tuple[int, ...]  # photos that would not get the name from the others
    taken_for: Label | None  # what those are most like

    @property
    def distinct(self) -> bool:
        return len(self.odd) <= (1 - MIN_RECOGNISED) * self.taught.photos

    @property
    def finding(self) -> str:
        name, count = label_text(self.taught.label), self.taught.photos
        if count < 2:
            return f"One photo of {name} cannot be checked against another."
        checked = f"{count - len(self.odd)} of its {count} photos get the name from the others"
        if self.distinct:
            return f"{name} can be told apart: {checked}."
        if self.taken_for:
            return f"leafcam cannot tell {name} from {label_text(self.taken_for)}: only {checked}."
        return f"The photos of {name} are too unlike each other to be one plant: only {checked}."


def objection(model: Model, shot: Shot, earlier: Sequence[Shot]) -> str | None:
    if rule := flaw(shot.quality, model.thresholds) if shot.features.any() else "no-leaf":
        return REASONS[rule]
    if earlier:
        # The gallery knows nothing of a new plant, and puts all of its photos close. So the pictures alone decide.
        prints = np.array([each.fingerprint for each in earlier])
        return REPEAT if picture_likeness(shot.fingerprint[None], prints).max() > SAME_PICTURE else None
    return None


def try_shots(model: Model, label: Label, shots: Sequence[Shot]) -> Trial:
    """Each usable photo is tried against a name taught from the others, and against all that the model knows."""
    kept: dict[int, Shot] = {}
    turned_down = {}
    for index, shot in enumerate(shots):
        if reason := objection(model, shot, list(kept.values())):
            turned_down[index] = reason
        else:
            kept[index] = shot
    if not kept:
        raise LeafcamError(
            f"No photo of {label_text(label)} can be used", next(iter(turned_down.values()), "Give some").rstrip(".")
        )
    teaching = model.teachable()
    points = teaching.locate(np.array([shot.features for shot in kept.values()]))
    rivals = tuple(each for each in teaching.taught if each.label != label)
    odd, likest = [], Counter[Label | None]()
    for index, point in zip(kept, points, strict=True) if len(kept) > 1 else ():
        rest = Taught(label, points.sum(axis=0) - point, len(kept) - 1)
        if taught_chances(replace(teaching, taught=(rest, *rivals)).log_odds(point))[0] < MIN_TAUGHT_CONFIDENCE:
            odd.append(index)
            likest[_nearest(teaching, rivals, rest, point)] += 1
    return Trial(
        Taught(label, points.sum(axis=0), len(kept)),
        turned_down,
        tuple(odd),
        max(likest, key=likest.__getitem__, default=None),
    )


def _nearest(teaching: Teaching, rivals: Sequence[Taught], rest: Taught, point: Floats) -> Label | None:
    """The other label that a photo is about as like as it is like its own."""
    centres = [
        *zip(teaching.labels, teaching.centres, strict=True),
        *((each.label, unit(each.total)) for each in rivals),
    ]
    likeness = {label: float(centre @ point) for label, centre in centres if not labels_agree(label, rest.label)}
    nearest = max(likeness, key=likeness.__getitem__, default=None)
    return nearest if nearest and likeness[nearest] > max(MIN_LIKENESS, 0.6 * float(unit(rest.total) @ point)) else None
