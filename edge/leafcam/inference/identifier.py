"""Identify photos with a bundle."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from leafcam.base.errors import PhotoError
from leafcam.bundle.archive import read_bundle
from leafcam.bundle.kinds import extractors_for
from leafcam.bundle.known_answer import check_known_answer
from leafcam.bundle.starter import starter_bundle
from leafcam.imaging.photos import Photo
from leafcam.inference.answer import Answer
from leafcam.inference.classifier import Classifier
from leafcam.inference.runtime import LiteNetwork, thread_count
from leafcam.model.extractor import Extractor

MANY_PHOTOS = 8  # Fewer do not repay the start of a second interpreter.


class Identifier(Classifier):
    """A bundle, by default the starter, ready to answer. It uses every core unless `threads` says otherwise."""

    def __init__(self, bundle: str | os.PathLike[str] | None = None, threads: int | None = None) -> None:
        self._bundle = read_bundle(starter_bundle() if bundle is None else Path(bundle))
        self._threads = thread_count(threads)
        super().__init__(self._bundle.model, self._extractors(self._threads))

    def identify_each(self, photos: Sequence[Photo], plant: str | None = None) -> Iterator[Answer | PhotoError]:
        """An answer for each photo, or why it cannot be read, in order. Quicker than a loop over `identify`."""
        if self._threads == 1 or len(photos) < MANY_PHOTOS:
            yield from (_attempt(self, photo, plant) for photo in photos)
            return
        # Two photos at a time keep the cores busy during decoding. A third lane would cost too much memory.
        lanes: SimpleQueue[Classifier] = SimpleQueue()
        for threads in (self._threads // 2, self._threads - self._threads // 2):
            lanes.put(Classifier(self.model, self._extractors(threads)))

        def in_a_lane(photo: Photo) -> Answer | PhotoError:
            lane = lanes.get()
            try:
                return _attempt(lane, photo, plant)
            finally:
                lanes.put(lane)

        with ThreadPoolExecutor(lanes.qsize()) as pool:
            yield from pool.map(in_a_lane, photos)

    def self_test(self) -> None:
        """Raise ModelError unless this machine computes what the converter did."""
        check_known_answer(self._bundle.known_answer, self.model, self.extractors)

    def _extractors(self, threads: int) -> dict[str, Extractor]:
        packed = self._bundle.networks
        return extractors_for(
            self._bundle.model, lambda name: LiteNetwork(name, packed[name].size, packed[name].flatbuffer, threads)
        )


def _attempt(classifier: Classifier, photo: Photo, plant: str | None) -> Answer | PhotoError:
    try:
        return classifier.identify(photo, plant)
    except PhotoError as error:
        return error
