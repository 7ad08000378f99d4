"""Pretrained features of every view of every photo, computed once."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from leafcam.base.arrays import Floats, Pixels
from leafcam.base.progress import progress
from leafcam.base.spreading import is_on_cluster, spread
from leafcam.base.terminal import warn
from leafcam.inference.runtime import LiteNetwork, core_count
from leafcam_train.base.cache import Cache
from leafcam_train.data.dataset import LabelledPhoto
from leafcam_train.features import VIEWS, FeatureSource
from leafcam_train.features.augment import views_of
from leafcam_train.features.views import photo_views
from leafcam_train.networks.backbones import LEAF, Backbone
from leafcam_train.networks.differences import TRUNK_FEATURES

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
    def _runner(self) -> "_Runner":
        return _Runner(self.backbone, self._weights_folder and self._weights_folder.absolute(), self._maker)

    def _compute(self, photos: Sequence[LabelledPhoto], views: int) -> None:
        if not is_on_cluster():
            self._runner.ready()  # Here, Ctrl-C can still stop a download.
        wanted = ((replace(photo, path=photo.path.absolute()), views) for photo in photos)
        computed = spread(self._runner, wanted, min(core_count(), MAX_THREADS))
        for photo, features in progress(zip(photos, computed, strict=True), "Features", total=len(photos)):
            self._cache.put(photo.digest, features)
            self._loaded[photo.digest] = features


class _Runner:
    """From a photo to the features of its first views. Any number of threads may call it."""

    def __init__(self, backbone: Backbone, weights_folder: Path | None, maker: ViewMaker) -> None:
        self._backbone, self._weights_folder, self._maker = backbone, weights_folder, maker
        self._lock = threading.Lock()
        self._run: Callable[[Pixels], Floats] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """A worker loads the network for itself."""
        return _Runner, (self._backbone, self._weights_folder, self._maker)

    def __call__(self, wanted: tuple[LabelledPhoto, int]) -> Floats:
        # One photo a batch, so that its features cannot depend on which others were missing.
        photo, views = wanted
        return self.ready()(photo_views(photo, self._backbone.size, views, self._maker))

    def ready(self) -> Callable[[Pixels], Floats]:
        with self._lock:
            self._run = self._run or self._load()
            return self._run

    def _load(self) -> Callable[[Pixels], Floats]:
        from leafcam_train.networks.architectures import tf
        from leafcam_train.networks.quantize import DYNAMIC, quantize

        network = self._backbone.load(self._weights_folder)
        if not network.transformer or tf.config.list_physical_devices("GPU"):
            return network.features_of_all
        # On a processor the device's own form of a transformer is twice as fast.
        flatbuffer, own = quantize(network, DYNAMIC, []), threading.local()

        def run(views: Pixels) -> Floats:
            if not hasattr(own, "network"):
                own.network = LiteNetwork(self._backbone.name, self._backbone.size, flatbuffer, threads=1)
            return np.array([own.network.features(view) for view in views])

        return run
