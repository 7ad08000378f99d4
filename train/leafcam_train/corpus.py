"""The training photos, checked, grouped and divided among the stages."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from leafcam.arrays import Integers, Mask
from leafcam.errors import LeafcamError
from leafcam.model import Label
from leafcam.shape.descriptors import DESCRIPTORS
from leafcam.terminal import label_text, warn
from leafcam_train.dataset import LAYOUT, LabelledPhoto, labels_agree
from leafcam_train.duplicates import group_photos
from leafcam_train.features import BackboneFeatures, FeatureSource
from leafcam_train.galleries import GallerySource
from leafcam_train.learned_features import UNSEEN, DeepCnnFeatures, assign_roles
from leafcam_train.recipes import NetworkRecipe, Recipe
from leafcam_train.shape_features import ShapeFeatures

MIN_PHOTOS = 5
MIN_GROUPS = 2


@dataclass(frozen=True)
class Task:
    """What one stage must learn."""

    plant: str | None  # None for stage 1
    members: Integers  # indices into the corpus
    labels: Sequence[Label]  # of the members

    @property
    def title(self) -> str:
        return self.plant or "Plants"

    @property
    def depth(self) -> int:
        return 0 if self.plant is None else 1

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted({label[self.depth] for label in self.labels}))

    @property
    def targets(self) -> Integers:
        return _numbered([label[: self.depth + 1] for label in self.labels])

    @property
    def subclasses(self) -> Integers:
        return _numbered(self.labels)


class Corpus:
    def __init__(self, photos: Sequence[LabelledPhoto], recipe: Recipe, seed: int, weights_folder: Path | None) -> None:
        _require_enough_photos(photos)
        self.photos = photos
        self.weights = np.array([photo.weight for photo in photos])
        self.recipe = recipe
        self.seed = seed
        self.kinds = _kinds(photos)
        self.tasks = [self._task(None), *(self._task(plant) for plant, kinds in self.kinds.items() if len(kinds) > 1)]
        self._deep_cnn = isinstance(recipe, NetworkRecipe) and recipe.deep_cnn
        self._plant_sources, self._kind_sources = _fixed_sources(recipe, weights_folder)
        fingerprints = np.array([photo.survey.fingerprint for photo in photos], np.float16)
        self.plant_features = self._plant_sources[0]
        self.gallery_source = GallerySource(self.plant_features.of(photos), self.tasks[0].targets, fingerprints)
        self.gallery = self.gallery_source.fit()
        self.groups = group_photos(photos, self.gallery)
        _check_groups(photos, self.groups)
        self.roles = (
            assign_roles(self.tasks[0].subclasses, self.groups) if self._deep_cnn else np.full(len(photos), UNSEEN)
        )

    @property
    def scorable(self) -> Mask:
        """The photos of full weight whose labels no network has learned."""
        return np.asarray((self.roles == UNSEEN) & (self.weights >= 1))

    def select(self, indices: Integers) -> list[LabelledPhoto]:
        return [self.photos[index] for index in indices]

    def sources(self, task: Task) -> list[FeatureSource]:
        """The stage's networks. This trains its Deep CNN, if the recipe has one."""
        fixed = self._kind_sources if task.plant else self._plant_sources
        if not self._deep_cnn or len(task.classes) < 2:
            return fixed
        name = f"deep-cnn-{[each.plant for each in self.tasks].index(task.plant)}"
        return [
            *fixed,
            DeepCnnFeatures(name, self.select(task.members), task.targets, self.roles[task.members], self.seed),
        ]

    def _task(self, plant: str | None) -> Task:
        labels = {
            index: photo.label
            for index, photo in enumerate(self.photos)
            if plant is None or (photo.label[0] == plant and len(photo.label) > 1)
        }
        return Task(plant, np.array(list(labels)), list(labels.values()))


def _fixed_sources(recipe: Recipe, weights_folder: Path | None) -> tuple[list[FeatureSource], list[FeatureSource]]:
    """The features that need no training: for stage 1, and for the second stages."""
    if not isinstance(recipe, NetworkRecipe):
        descriptors: list[FeatureSource] = [ShapeFeatures(name) for name in DESCRIPTORS]
        return descriptors, descriptors
    backbones = {each: BackboneFeatures(each, weights_folder) for each in (recipe.plant_backbone, recipe.kind_backbone)}
    return [backbones[recipe.plant_backbone]], [backbones[recipe.kind_backbone]]


def _numbered(labels: Sequence[Label]) -> Integers:
    numbers = {label: number for number, label in enumerate(sorted(set(labels)))}
    return np.array([numbers[label] for label in labels])


def _kinds(photos: Sequence[LabelledPhoto]) -> dict[str, list[str]]:
    kinds = defaultdict(list)
    for plant, kind in sorted({photo.label for photo in photos if len(photo.label) > 1}):
        kinds[plant].append(kind)
    return dict(kinds)


def _classes_of(photo: LabelledPhoto) -> set[Label]:
    return {photo.label[:1], photo.label}


def _require_enough_photos(photos: Sequence[LabelledPhoto]) -> None:
    counts = Counter(label for photo in photos for label in _classes_of(photo))
    kinds = _kinds(photos)
    short = [
        f"{label_text(label)} has {count}"
        for label, count in sorted(counts.items())
        if count < MIN_PHOTOS and (len(label) > 1 or label[0] not in kinds)
    ]
    if short:
        raise LeafcamError(
            f"Too few photos: {', '.join(short)}",
            f"Give each label at least {MIN_PHOTOS} different photos, or move its folder away",
        )
    if len({photo.label[0] for photo in photos}) < 2 and all(len(each) < 2 for each in kinds.values()):
        raise LeafcamError(
            f"There is only one label, {label_text(photos[-1].label)}", f"Lay out two or more as {LAYOUT}"
        )


def _check_groups(photos: Sequence[LabelledPhoto], groups: Integers) -> None:
    groups_of: dict[Label, set[int]] = defaultdict(set)
    first_of: dict[int, LabelledPhoto] = {}
    for photo, group in zip(photos, groups.tolist(), strict=True):
        for label in _classes_of(photo):
            groups_of[label].add(group)
        first = first_of.setdefault(group, photo)
        if not labels_agree(first.label, photo.label) and not (first.specimens and photo.specimens):
            warn(f"These look like one photo under two labels: {first.path} and {photo.path}")
    if alike := [label_text(label) for label, each in sorted(groups_of.items()) if len(each) < MIN_GROUPS]:
        raise LeafcamError(
            f"Too few specimens: the photos of {', '.join(alike)} are all of one specimen, or copies of one photo",
            "Add photos of other specimens, so that the model can be tested on one that it has not seen",
        )
