"""Pretrained features of every view of every photo, computed once."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from joblib import Parallel, delayed
from PIL import Image

from leafcam.base.arrays import Floats, Pixels
from leafcam.base.terminal import warn
from leafcam_train.base.cache import Cache
from leafcam_train.base.progress import progress
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.features import VIEWS
from leafcam_train.features.augment import views_of
from leafcam_train.features.views import photo_views
from leafcam_train.networks.backbones import Backbone

if TYPE_CHECKING:
    from leafcam_train.networks.running import KerasNetwork

ViewMaker = Callable[[Image.Image, int, int, int], Pixels]  # from a photo, a size, a count and a seed


class BackboneFeatures:
    def __init__(self, backbone: Backbone, weights_folder: Path | None, maker: ViewMaker = views_of) -> None:
        self.name = backbone.name
        self._maker = maker
        self._backbone = backbone
        self._weights_folder = weights_folder
        self.revision = backbone.weights.revision(weights_folder)
        self.identity = f"{backbone.name}-{self.revision[:12]}-{backbone.size}px"
        self._cache = Cache(f"{self.identity}-{maker.__name__}")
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
            features = network.features_of_all(photo_views(photo, network.size, views, self._maker))
            self._cache.put(photo.digest, features)
            self._loaded[photo.digest] = features

        # One thread prepares views while the other waits for the network.
        done = Parallel(2, prefer="threads", return_as="generator")(map(delayed(compute), photos))
        for _ in progress(done, "Features", total=len(photos)):
            pass
