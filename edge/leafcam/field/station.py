"""What the page, the button and the timer all do: take a photo, identify it and record it."""

import shutil
import threading
import uuid
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from leafcam.base.errors import LeafcamError
from leafcam.base.labels import Label, respelt, spellings_of
from leafcam.base.moment import UNTRUSTED, Moment
from leafcam.base.place import Place
from leafcam.field.shelf import Shelf
from leafcam.hardware.cameras.supervised import SupervisedCamera
from leafcam.hardware.clock import Clock
from leafcam.hardware.gps import Gps
from leafcam.hardware.locator import Locator
from leafcam.imaging.photos import to_jpeg
from leafcam.journal.database import Journal
from leafcam.journal.exif import exif_place, exif_time
from leafcam.journal.record import Record
from leafcam.journal.storage import SCRATCH, require_room, store_photo

MAX_PHOTOS = 8
THUMBNAIL_SIDE = 160
JUST_TAKEN = timedelta(minutes=2)


class Station:
    def __init__(
        self,
        bundle: Path,
        folder: Path,
        camera: SupervisedCamera,
        gps: str = "off",
        threads: int | None = None,
        announce: Callable[[Record], None] = lambda _: None,
    ) -> None:
        self.clock, self.locator = Clock(), Locator()
        self.gps = Gps(gps, self.locator, self.clock)
        self.shelf = Shelf(bundle, folder / "models", threads)
        self.journal = Journal(folder, create=True)
        self.journal.learn_taxa(self.shelf.identifier.model.taxa)
        self.folder = folder
        shutil.rmtree(folder / SCRATCH, ignore_errors=True)
        self.camera = camera
        self.busy = threading.RLock()  # held while a record is being made
        self._announce = announce

    def capture(self, add_to: str | None = None) -> Record:
        """Make a record, or add another leaf to one."""
        require_room(self.folder)
        moment, place = self.clock.now(), self.locator.here()
        photo = self.camera.capture()
        return self._record(photo, moment, exif_place(photo) or place, add_to)

    def upload(self, photo: bytes, add_to: str | None = None) -> Record:
        """The photo may be from another day, so it gets our place only if it says that it was just taken."""
        moment, place = self.clock.now(), exif_place(photo)
        if taken := exif_time(photo, self.clock.zone):
            comparable = taken.tzinfo and moment.source != UNTRUSTED
            if comparable and abs(taken - datetime.fromisoformat(moment.time)) < JUST_TAKEN:
                place = place or self.locator.here()
            moment = Moment(taken.isoformat(), "exif")
        return self._record(photo, moment, place, add_to)

    def spelt(self, label: Label | None) -> Label | None:
        """A name that is known in another spelling takes that one, or it would split in two in training."""
        return label and respelt(label, spellings_of(self.labels()[::-1]))

    def labels(self) -> list[Label]:
        return list(dict.fromkeys([*self.shelf.identifier.model.labels, *self.journal.verdicts()]))

    def empty_bin(self) -> None:
        with self.busy:
            for photo in self.journal.forget_deleted():
                (self.folder / photo).unlink(missing_ok=True)

    def close(self) -> None:
        with self.busy:
            self.camera.close()
            self.journal.close()

    def _record(self, photo: bytes, moment: Moment, place: Place | None, add_to: str | None) -> Record:
        with self.busy:
            identifier = self.shelf.identifier
            earlier = self.journal.get(add_to).photos if add_to else ()
            if len(earlier) >= MAX_PHOTOS:
                raise LeafcamError(f"A record holds {MAX_PHOTOS} photos at most", "Start a new one")
            sightings = [*(identifier.look(self.folder / name) for name in earlier), identifier.look(photo)]
            answer = identifier.answer(sightings)
            # The photo goes first: a cut may leave a photo without a record, never a record without its photo.
            photos = (*earlier, store_photo(self.folder, photo))
            if add_to:
                record = self.journal.change(add_to, answer=answer, photos=photos)
            else:
                thumbnail = to_jpeg(sightings[0].image, THUMBNAIL_SIDE)
                record = self.journal.add(Record(str(uuid.uuid4()), moment, place, answer, photos), thumbnail)
            self._announce(record)
            return record
