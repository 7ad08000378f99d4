"""Gather a model's background, without the user's own plants."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from sklearn.preprocessing import normalize

from leafcam.base.arrays import Floats, Integers, Mask
from leafcam.base.labels import Label, plain_spelling
from leafcam.base.scientific_names import bare_name
from leafcam.base.terminal import warn
from leafcam_train.background import NAME_GAP, Others
from leafcam_train.background.shipped import load_shipped
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.data.digests import matching, picture_digests
from leafcam_train.features import FeatureSource
from leafcam_train.learners.fusion import PcaFusion

AXES = 256
# The cosine between two samples' centres is about 1 for one plant shot in one way, and seldom 0.8 for two plants.
SAME_CENTRE = 0.8
MIN_SAMPLE = 4
NEIGHBOURS = 3
MIN_OTHERS = 5
MAX_COMPARED = 2000  # photos of one plant
MIN_SQUARED_LENGTH = 0.05  # A sample more scattered than this has no centre to speak of.


def choose_others(
    source: FeatureSource,
    photos: Sequence[LabelledPhoto],
    groups: Integers,
    own: Sequence[LabelledPhoto],
    taxa: Mapping[Label, str],
) -> Others | None:
    """The user's `own` other plants come first."""
    shipped = load_shipped(source)
    if shipped:
        names = {name for photo in photos for name in photo.label} | set(taxa.values())
        ours = named_alike(shipped, names) | lying_among(
            shipped, source.of(photos, 1)[:, 0, source.general], photos, groups
        )
        shipped = shipped[~(ours | matching(shipped.digests, picture_digests([*photos, *own])))]
    if not shipped and len(own) < MIN_OTHERS:
        if own:
            warn(f"{len(own)} photos of other plants are too few to learn from. Give {MIN_OTHERS} or more.")
        return None
    if not own:
        return shipped
    # Without a folder or a specimen to say which are of one species, each photo is taken to be its own.
    species = [
        photo.name.partition("/")[0] if "/" in photo.name else min(photo.specimens, default=photo.digest)
        for photo in own
    ]
    local = Others.of(own, source, species, [""] * len(own))
    return local + shipped if shipped else local


def named_alike(others: Others, names: Collection[str]) -> Mask:
    """A genus on either side stands for all of its species."""

    def spellings(every: Iterable[str]) -> set[str]:
        plain = (name.replace("_", " ") for name in every)
        return {plain_spelling(each) for name in plain for each in (name, " ".join(bare_name(name).split()[:2]))} - {""}

    def first_words(every: set[str]) -> set[str]:
        return {name.split()[0] for name in every}

    ours = spellings(names)
    theirs = {each: spellings(each.split(NAME_GAP)) for each in set(others.names)}
    ours_or_genus = ours | first_words(ours)
    return np.isin(
        others.names, [key for key, each in theirs.items() if each & ours_or_genus or first_words(each) & ours]
    )


def lying_among(others: Others, features: Floats, photos: Sequence[LabelledPhoto], groups: Integers) -> Mask:
    """Species that centre where a label does; and of rarer ones, photos as near to a plant as its own are."""
    fusion = PcaFusion(AXES).fit(others.features)
    theirs, ours = (
        normalize(fusion.transform(each) / np.sqrt(fusion.spreads_)) for each in (others.features, features)
    )
    sample = np.unique(np.char.add(others.sources, others.names), return_inverse=True)[1]
    sizes = np.bincount(sample)
    centres = np.array([_centre(theirs[sample == each], np.arange(size)) for each, size in enumerate(sizes)])
    found, rare = np.zeros(len(others), bool), sizes[sample] < MIN_SAMPLE
    for label in {each for photo in photos for each in (photo.label, photo.label[:1])}:
        members = np.flatnonzero([photo.label[: len(label)] == label for photo in photos])
        found |= ~rare & (centres @ _centre(ours[members], groups[members]) > SAME_CENTRE)[sample]
        if len(label) == 1:
            members = members[:: len(members) // MAX_COMPARED + 1]
            own = np.where(groups[members, None] == groups[members], -1, ours[members] @ ours[members].T)
            found[rare] |= _nearness(theirs[rare] @ ours[members].T) > np.median(_nearness(own))
    return found


def _centre(points: Floats, groups: Integers) -> Floats:
    """The mean, over the length that it would have with endless photos, so that small samples compare fairly."""
    index = np.unique(groups, return_inverse=True)[1]
    sums = np.zeros((index.max() + 1, points.shape[1]))
    np.add.at(sums, index, points)
    pairs = len(points) ** 2 - (np.bincount(index) ** 2).sum()
    squared_length = ((sums.sum(axis=0) ** 2).sum() - (sums**2).sum()) / max(pairs, 1)
    return np.asarray(points.mean(axis=0) / np.sqrt(max(squared_length, MIN_SQUARED_LENGTH)))


def _nearness(cosines: Floats) -> Floats:
    return np.asarray(np.sort(cosines, axis=1)[:, -NEIGHBOURS:].mean(axis=1))
