"""Identify photos with a bundle."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from leafcam.bundle import read_bundle
from leafcam.classifier import Classifier
from leafcam.decision import Answer
from leafcam.errors import PhotoError
from leafcam.known_answer import check_known_answer
from leafcam.model import Network
from leafcam.photos import Photo
from leafcam.runtime import LiteNetwork, thread_count
from leafcam.shape.descriptors import DESCRIPTORS
from leafcam.starter import starter_bundle

MANY_PHOTOS = 8  # Fewer do not repay the start of a second interpreter.


class Identifier(Classifier):
    """A bundle, by default the starter, ready to answer. It uses every core unless `threads` says otherwise."""

    def __init__(self, bundle: str | os.PathLike[str] | None = None, threads: int | None = None) -> None:
        self._bundle = read_bundle(starter_bundle() if bundle is None else Path(bundle))
        self._threads = thread_count(threads)
        super().__init__(self._bundle.model, self._networks(self._threads))

    def identify_each(self, photos: Sequence[Photo]) -> Iterator[Answer | PhotoError]:
        """An answer for each photo, or why it cannot be read, in order. Quicker than a loop over `identify`."""
        if self._threads == 1 or len(photos) < MANY_PHOTOS:
            yield from (_attempt(self, photo) for photo in photos)
            return
        # Two photos at a time keep the cores busy during decoding. A third lane would cost too much memory.
        lanes: SimpleQueue[Classifier] = SimpleQueue()
        for threads in (self._threads // 2, self._threads - self._threads // 2):
            lanes.put(Classifier(self.model, self._networks(threads)))

        def in_a_lane(photo: Photo) -> Answer | PhotoError:
            lane = lanes.get()
            try:
                return _attempt(lane, photo)
            finally:
                lanes.put(lane)

        with ThreadPoolExecutor(lanes.qsize()) as pool:
            yield from pool.map(in_a_lane, photos)

    def self_test(self) -> None:
        """Raise ModelError unless this machine computes what the converter did."""
        check_known_answer(self._bundle.known_answer, self.model, self.networks)

    def _networks(self, threads: int) -> dict[str, Network]:
        packed = self._bundle.networks
        return {
            name: DESCRIPTORS.get(name) or LiteNetwork(name, packed[name].size, packed[name].flatbuffer, threads)
            for name in self._bundle.model.network_names
        }


def _attempt(classifier: Classifier, photo: Photo) -> Answer | PhotoError:
    try:
        return classifier.identify(photo)
    except PhotoError as error:
        return error
