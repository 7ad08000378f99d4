"""What the page, the button and the timer all do: take a photo, identify it and record it."""

import contextlib
import threading
import uuid
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from leafcam.base.errors import LeafcamError
from leafcam.base.labels import Label, respelt, spellings_of
from leafcam.base.moment import UNTRUSTED, Moment
from leafcam.base.place import Place
from leafcam.base.plain_text import plain_text
from leafcam.field.shelf import Shelf
from leafcam.field.teacher import Teacher
from leafcam.hardware.cameras.supervised import SupervisedCamera
from leafcam.hardware.clock import Clock
from leafcam.hardware.gps import Gps
from leafcam.hardware.locator import Locator
from leafcam.imaging.photo_place import photo_place
from leafcam.imaging.photo_time import photo_time
from leafcam.imaging.photos import to_jpeg
from leafcam.journal.opening import writing
from leafcam.journal.record import Record
from leafcam.journal.storage import THUMBNAIL_SIDE, photo_path, require_room, store_photos

MAX_PHOTOS = 8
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
        self._closing = contextlib.ExitStack()
        self.journal = self._closing.enter_context(writing(folder, self.clock.now))
        self.journal.learn_taxa(self.shelf.identifier.model.taxa)
        self.teacher = Teacher(self.shelf, self.journal)
        self.folder = folder
        self.camera = camera
        self._plant: str | None = None
        self.busy = threading.RLock()  # held while a record is being made
        self._announce = announce

    def capture(self, add_to: str | None = None, shot_of: Label | None = None) -> Record:
        """Make a record, or add another leaf to one. A `shot_of` a name is kept only if it can teach that name."""
        require_room(self.folder)
        moment, place = self.clock.now(), self.locator.here()
        photo = self.camera.capture()
        return self._record(photo, moment, photo_place(photo) or place, add_to, shot_of)

    def upload(self, photo: bytes, add_to: str | None = None, shot_of: Label | None = None) -> Record:
        """The photo may be from another day, so it gets our place only if it says that it was just taken."""
        now, place = self.clock.now(), photo_place(photo)
        taken = photo_time(photo, now, self.clock.zone)
        if taken is None:
            return self._record(photo, Moment(now.time, UNTRUSTED), place, add_to, shot_of)
        if taken.tzinfo and now.source != UNTRUSTED and abs(taken - datetime.fromisoformat(now.time)) < JUST_TAKEN:
            place = place or self.locator.here()
        return self._record(photo, Moment(taken.isoformat(), "exif"), place, add_to, shot_of)

    def spelt(self, label: Label | None) -> Label | None:
        """A name that is known in another spelling takes that one, or it would split in two in training."""
        return label and respelt(label, spellings_of(self.labels()[::-1]))

    def labels(self) -> list[Label]:
        return list(dict.fromkeys([*self.shelf.identifier.model.labels, *filter(None, self.journal.verdicts())]))

    @property
    def plant(self) -> str | None:
        """The plant that the user says they are looking at, for as long as the model in use has it."""
        return self._plant if self._plant in self.shelf.identifier.model.plant_stage.classes else None

    def name_plant(self, name: object) -> None:
        self._plant = (
            None if name is None else self.shelf.identifier.model.plant_named(plain_text(name, "plant's name"))
        )

    def rename_unit(self, name: object) -> None:
        if not (unit := " ".join(plain_text(name, "unit's name").split())):
            raise LeafcamError("The unit has no name", "Type one")
        self.journal.note_facts({"unit": unit})

    def empty_bin(self) -> None:
        with self.busy:
            self.journal.empty_bin()

    def close(self) -> None:
        with self.busy:
            self.camera.close()
            self._closing.close()

    def _record(
        self, photo: bytes, moment: Moment, place: Place | None, add_to: str | None, shot_of: Label | None
    ) -> Record:
        with self.busy:
            identifier = self.teacher.classifier()
            # Another leaf is of the same plant, whatever the user has named since.
            begun = self.journal.get(add_to) if add_to else None
            earlier, plant = (begun.photos, begun.answer.given_plant) if begun else ((), self._plant)
            if len(earlier) >= MAX_PHOTOS:
                raise LeafcamError(f"A record holds {MAX_PHOTOS} photos at most", "Start a new one")
            sightings = [*(identifier.look(self.folder / name) for name in earlier), identifier.look(photo)]
            answer = identifier.answer(sightings, plant if plant in identifier.model.plant_stage.classes else None)
            if shot_of:
                self.teacher.require_usable(shot_of, sightings[-1])
            name = uuid.uuid4()  # of the photo, and of the record that it starts
            photos = (*earlier, photo_path(name, photo))
            # The photo goes first: a cut may leave a photo without a record, never a record without its photo.
            store_photos(self.folder, [(photos[-1], photo)])
            if add_to:
                record = self.journal.change(add_to, answer=answer, photos=photos)
            else:
                thumbnail = to_jpeg(sightings[0].image, THUMBNAIL_SIDE)
                record = self.journal.add(Record(str(name), moment, place, answer, photos, shot_of), thumbnail)
            self._announce(record)
            return record
