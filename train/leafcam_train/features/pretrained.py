"""Pretrained features of every view of every photo, computed once."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from leafcam.base.arrays import Floats, Pixels
from leafcam.base.terminal import warn
from leafcam.inference.runtime import LiteNetwork
from leafcam_train.base.cache import Cache
from leafcam_train.base.cores import side_by_side
from leafcam_train.base.progress import progress
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.features import VIEWS, FeatureSource
from leafcam_train.features.augment import views_of
from leafcam_train.features.views import photo_views
from leafcam_train.networks.backbones import LEAF, Backbone
from leafcam_train.networks.differences import TRUNK_FEATURES

if TYPE_CHECKING:
    pass

MAX_THREADS = 16  # Each has an interpreter of its own.
ViewMaker = Callable[[Image.Image, int, int, int], Pixels]  # from a photo, a size, a count and a seed


class BackboneFeatures(FeatureSource):
    def __init__(self, backbone: Backbone, weights_folder: Path | None, maker: ViewMaker = views_of) -> None:
        self.name = backbone.name
        self._maker = maker
        self.backbone = backbone
        self._weights_folder = weights_folder
        self.identity = backbone.identity(weights_folder)
        self._cache = Cache(f"{self.identity}-{maker.__name__}")
        self.trunk = self.name, self.identity  # of the network whose features are the `general` ones
        if difference := backbone.difference:
            self.seen, self.general = difference.seen, slice(TRUNK_FEATURES)
            self.trunk = LEAF, f"{LEAF}-{(difference.trunk or difference.digest)[:12]}-{backbone.size}px"
        self._loaded: dict[str, Floats] = {}

    def remember(self, by_digest: Mapping[str, Floats]) -> None:
        self._loaded |= by_digest

    def of(self, photos: Sequence[LabelledPhoto], views: int = VIEWS) -> Floats:
        def lacking() -> list[LabelledPhoto]:
            return [photo for photo in photos if len(self._loaded.get(photo.digest, ())) < views]

        wanted = lacking()
        for photo in wanted:
            if (cached := self._cache.get(photo.digest)) is not None:
                self._loaded[photo.digest] = cached
        missing = lacking()
        if wanted:
            title = self.name if self.backbone.difference else self.backbone.weights.name
            warn(f"{title}: {len(wanted) - len(missing)} photos cached, {len(missing)} to compute")
        if missing:
            self._compute(missing, views)
        return np.array([self._loaded[photo.digest][:views] for photo in photos])

    @cached_property
    def _run(self) -> Callable[[Pixels], Floats]:
        """From one photo's views to their features. Any number of threads may call it."""
        from leafcam_train.networks.architectures import tf
        from leafcam_train.networks.quantize import DYNAMIC, quantize

        network = self.backbone.load(self._weights_folder)
        if not network.transformer or tf.config.list_physical_devices("GPU"):
            return network.features_of_all
        # On a processor the device's own form of a transformer is twice as fast.
        flatbuffer, own = quantize(network, DYNAMIC, []), threading.local()

        def run(views: Pixels) -> Floats:
            if not hasattr(own, "network"):
                own.network = LiteNetwork(self.name, self.backbone.size, flatbuffer, threads=1)
            return np.array([own.network.features(view) for view in views])

        return run

    def _compute(self, photos: Sequence[LabelledPhoto], views: int) -> None:
        run = self._run

        def compute(photo: LabelledPhoto) -> None:
            # One photo a batch, so that its features cannot depend on which others were missing.
            features = run(photo_views(photo, self.backbone.size, views, self._maker))
            self._cache.put(photo.digest, features)
            self._loaded[photo.digest] = features

        for _ in progress(side_by_side(compute, photos, MAX_THREADS), "Features", total=len(photos)):
            pass
