"""Identify photos with a bundle."""

import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

from leafcam.base.atomic import replacing, require_replaceable
from leafcam.base.errors import PhotoError
from leafcam.base.labels import respelt, spellings_of
from leafcam.base.plain_text import checked_label
from leafcam.bundle.archive import is_bundle, read_bundle, write_bundle
from leafcam.bundle.kinds import extractors_for
from leafcam.bundle.known_answer import check_known_answer
from leafcam.bundle.starter import starter_bundle
from leafcam.imaging.photos import Photo
from leafcam.inference.answer import Answer
from leafcam.inference.classifier import Classifier
from leafcam.inference.runtime import LiteNetwork, thread_count
from leafcam.inference.shots import MAX_SHOTS, Shot, Trial, try_shots
from leafcam.model.extractor import Extractor

MANY_PHOTOS = 8  # Fewer do not repay the start of a second interpreter.


class Identifier(Classifier):
    """A bundle, by default the starter, ready to answer. It uses every core unless `threads` says otherwise."""

    def __init__(self, bundle: str | os.PathLike[str] | None = None, threads: int | None = None) -> None:
        self.bundle = read_bundle(starter_bundle() if bundle is None else Path(bundle))
        self._threads = thread_count(threads)
        super().__init__(self.bundle.model, self._extractors(self._threads))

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

    def teach(self, name: str | Sequence[str], photos: Iterable[Photo]) -> Trial:
        """Learn a plant, or a (plant, kind), from five or more photos. It holds at once; `save` keeps it."""
        label = respelt(checked_label([name] if isinstance(name, str) else list(name)), spellings_of(self.model.labels))
        trial = try_shots(
            self.model, label, [Shot.of(self.look(photo)) for photo in itertools.islice(photos, MAX_SHOTS)]
        )
        digest = hashlib.sha256(repr((self.model.id, label)).encode() + trial.taught.total.tobytes())
        self.model = replace(
            self.model, id=digest.hexdigest()[:8], teaching=self.model.teachable().having([trial.taught])
        )
        return trial

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an ordinary bundle, with all that has been taught."""
        require_replaceable(Path(path), "a bundle", is_bundle)
        with replacing(Path(path)) as scratch:
            write_bundle(replace(self.bundle, model=self.model), scratch)

    @property
    def network_id(self) -> str:
        """Bundles that share it give a photo the same features."""
        name = self.model.plant_stage.extractors[0]
        return hashlib.sha256(self.bundle.known_answer[f"features/{name}"].tobytes()).hexdigest()[:16]

    def self_test(self) -> None:
        """Raise ModelError unless this machine computes what the converter did."""
        check_known_answer(self.bundle.known_answer, self.model, self.extractors)

    def _extractors(self, threads: int) -> dict[str, Extractor]:
        packed = self.bundle.networks
        return extractors_for(
            self.bundle.model, lambda name: LiteNetwork(name, packed[name].size, packed[name].flatbuffer, threads)
        )


def _attempt(classifier: Classifier, photo: Photo, plant: str | None) -> Answer | PhotoError:
    try:
        return classifier.identify(photo, plant)
    except PhotoError as error:
        return error
