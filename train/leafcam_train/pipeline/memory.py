"""The features of a model's photos, from which `train --from` learns them again without the photos."""

import itertools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from leafcam.base.arrays import Floats, Integers
from leafcam.base.labels import respelt, spellings_of
from leafcam.imaging.quality import Quality
from leafcam_train.base.rounding import Rounded, rounded_in_batches, unrounded
from leafcam_train.data.dataset import Dataset, LabelledPhoto
from leafcam_train.data.inspection import Inspection
from leafcam_train.features import VIEWS
from leafcam_train.pipeline.collection import in_batches
from leafcam_train.pipeline.corpus import Corpus

STEPS_PER_SPREAD = 12


@dataclass(frozen=True)
class Memory:
    photos: Sequence[LabelledPhoto]  # without files; other plants have an empty label
    features: Rounded  # photos x views x features
    licences: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        photos: Sequence[LabelledPhoto],
        groups: Integers,
        others: Sequence[LabelledPhoto],
        licences: Sequence[str],
    ) -> Self | None:
        """None for a recipe that needs more of a photo than one backbone's features."""
        source, *more = {*corpus.plant_sources, *corpus.kind_sources}
        if more or corpus.recipe.deep_cnn:
            return None
        grouped = [replace(photo, specimens={str(group)}) for photo, group in zip(photos, groups, strict=True)]
        batches = itertools.chain(
            map(source.of, in_batches(photos)),
            (np.repeat(source.of(batch, 1), VIEWS, axis=1) for batch in in_batches(others)),
        )
        features = rounded_in_batches(batches, len(photos) + len(others), source.of(corpus.photos), STEPS_PER_SPREAD)
        return cls([*grouped, *others], features, licences)

    def recall(self, digest: str) -> Floats:
        kept = unrounded(self.features, self._places[digest])
        return kept[np.arange(VIEWS) % len(kept)]  # The starter keeps fewer views.

    @cached_property
    def _places(self) -> dict[str, int]:
        return {photo.digest: index for index, photo in enumerate(self.photos)}

    def joined_with(self, dataset: Dataset) -> Dataset:
        """A photo that is given again counts once, under the label that it has now."""
        spellings = spellings_of(photo.label for photo in self.photos if photo.label)
        new = [replace(photo, label=respelt(photo.label, spellings)) for photo in dataset.photos]
        given = {photo.digest for photo in (*new, *dataset.others)}
        old = [photo for photo in self.photos if photo.digest not in given]
        photos = sorted([*(photo for photo in old if photo.label), *new], key=lambda photo: photo.label)
        return replace(dataset, photos=photos, others=[*(photo for photo in old if not photo.label), *dataset.others])

    def arrays(self) -> dict[str, NDArray[Any]]:
        about = [
            (each.label, each.name, each.digest, sorted(each.specimens), each.weight, each.inspection.quality)
            for each in self.photos
        ]
        return {
            **self.features,
            "about": np.frombuffer(json.dumps({"photos": about, "licences": self.licences}).encode(), np.uint8),
            "fingerprints": np.array([photo.inspection.fingerprint for photo in self.photos], np.float16),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        about = json.loads(arrays["about"].tobytes())
        photos = [
            # The specimens get a mark, so that no new photo's is taken for one of them.
            LabelledPhoto(
                Path(name),
                name,
                tuple(label),
                digest,
                Inspection(Quality(*quality), marks),
                {f"earlier {each}" for each in specimens},
                weight,
                False,
            )
            for (label, name, digest, specimens, weight, quality), marks in zip(
                about["photos"], arrays["fingerprints"], strict=True
            )
        ]
        return cls(photos, {name: arrays[name] for name in ("levels", "mean", "step")}, about["licences"])
