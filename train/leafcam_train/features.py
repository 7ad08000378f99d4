"""Pretrained features of every view of every photo, computed once."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np
from joblib import Parallel, delayed
from PIL import Image

from leafcam.arrays import Floats, Pixels
from leafcam.errors import LeafcamError, PhotoError
from leafcam.photos import load_photo
from leafcam.terminal import warn
from leafcam_train.augment import views_of
from leafcam_train.backbones import Backbone
from leafcam_train.cache import Cache
from leafcam_train.dataset import LabelledPhoto
from leafcam_train.progress import progress

if TYPE_CHECKING:
    from leafcam_train.networks.running import KerasNetwork

VIEWS = 4
Viewer = Callable[[Image.Image, int, int, int], Pixels]  # from a photo, a size, a count and a seed


class FeatureSource(Protocol):
    name: str

    def of(self, photos: Sequence[LabelledPhoto], views: int = VIEWS) -> Floats:
        """An array of photos x views x features. The first view is the unaltered one."""


class BackboneFeatures:
    def __init__(self, backbone: Backbone, weights_folder: Path | None, viewer: Viewer = views_of) -> None:
        self.name = backbone.name
        self._viewer = viewer
        self._backbone = backbone
        self._weights_folder = weights_folder
        self._cache = Cache(
            f"{backbone.name}-{backbone.weights.revision(weights_folder)[:12]}-{backbone.size}px-{viewer.__name__}"
        )
        self._loaded: dict[str, Floats] = {}

    def of(self, photos: Sequence[LabelledPhoto], views: int = VIEWS) -> Floats:
        def lacking() -> list[LabelledPhoto]:
            return [photo for photo in photos if len(self._loaded.get(photo.digest, ())) < views]

        wanted = lacking()
        for photo in wanted:
            if (cached := self._cache.get(photo.digest)) is not None:
                self._loaded[photo.digest] = cached
        missing = lacking()
        if wanted:
            warn(
                f"{self._backbone.weights.name}: {len(wanted) - len(missing)} photos cached, {len(missing)} to compute"
            )
        if missing:
            self._compute(missing, views)
        return np.array([self._loaded[photo.digest][:views] for photo in photos])

    @cached_property
    def _network(self) -> "KerasNetwork":
        return self._backbone.load(self._weights_folder)

    def _compute(self, photos: Sequence[LabelledPhoto], views: int) -> None:
        network = self._network

        def compute(photo: LabelledPhoto) -> None:
            # One photo a batch, so that its features cannot depend on which others were missing.
            features = network.features_of_all(photo_views(photo, network.size, views, self._viewer))
            self._cache.put(photo.digest, features)
            self._loaded[photo.digest] = features

        # One thread prepares views while the other waits for the network.
        done = Parallel(2, prefer="threads", return_as="generator")(map(delayed(compute), photos))
        for _ in progress(done, "Features", total=len(photos)):
            pass


def photo_views(photo: LabelledPhoto, size: int, count: int, viewer: Viewer = views_of) -> Pixels:
    try:
        return viewer(load_photo(photo.path), size, count, int(photo.digest[:16], 16))
    except PhotoError as error:
        raise LeafcamError(f"{photo.path}: {error.cause}", error.remedy) from None
