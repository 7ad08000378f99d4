"""The training photos, with what all stages share: their gallery, their groups and their roles."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from leafcam.base.arrays import Integers, Mask
from leafcam.base.errors import LeafcamError
from leafcam.inference.reading import Reading, VotesOf
from leafcam.model.background import Background
from leafcam.model.gallery import Gallery
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.data.digests import among
from leafcam_train.data.duplicates import copies_in, group_photos
from leafcam_train.data.sufficiency import require_enough_photos, require_enough_specimens
from leafcam_train.features.learned import FIT, UNSEEN, assign_roles
from leafcam_train.features.pretrained import BackboneFeatures, Recall
from leafcam_train.learners.galleries import GallerySource
from leafcam_train.pipeline.recipe_kinds import Recipe
from leafcam_train.pipeline.tasks import tasks_for


class Corpus:
    def __init__(
        self,
        photos: Sequence[LabelledPhoto],
        recipe: Recipe,
        seed: int,
        weights_folder: Path | None,
        remembered: Recall | None = None,
    ) -> None:
        require_enough_photos(photos)
        self.photos = photos
        self.weights = np.array([photo.weight for photo in photos])
        self.recipe = recipe
        self.seed = seed
        self.tasks = tasks_for(photos)
        self.plant_sources, self.kind_sources = recipe.sources(weights_folder)
        first = self.plant_sources[0]
        if remembered:
            assert isinstance(first, BackboneFeatures)
            first.recall = remembered
        fingerprints = np.array([photo.inspection.fingerprint for photo in photos], np.float16)
        self.gallery_source = GallerySource(first.of(photos)[..., first.general], self.tasks[0].targets, fingerprints)
        self.gallery = self.gallery_source.fit()
        self.groups = group_photos(photos, copies_in(self.gallery, self.gallery.points, fingerprints))
        require_enough_specimens(photos, self.groups)
        self.roles = (
            assign_roles(self.tasks[0].subclasses, self.groups) if recipe.deep_cnn else np.full(len(photos), UNSEEN)
        )
        self.roles[np.isin(self.groups, self.groups[among(photos, first.seen)])] = FIT
        if not self.scorable.any():
            raise LeafcamError(
                "The backbone has learned from all of these photos, so none is left to test the model on",
                "Add the photos that 'adapt' held back, or new ones; or use --backbone dinov2",
            )

    @property
    def scorable(self) -> Mask:
        """The photos of full weight that no network has learned from."""
        return np.asarray((self.roles == UNSEEN) & (self.weights >= 1))

    def select(self, indices: Integers) -> list[LabelledPhoto]:
        return [self.photos[index] for index in indices]

    def read(self, index: int, gallery: Gallery, background: Background | None, votes_of: VotesOf) -> Reading:
        """One photo, as a device with those parts would read it."""
        return Reading(
            gallery, background, self.gallery_source.features[index, 0], self.photos[index].inspection.quality, votes_of
        )
