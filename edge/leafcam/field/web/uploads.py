"""Take a request's body onto the disk, so that many slow uploads at once hold no memory."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flask import request

from leafcam.base.memory import trim_heap
from leafcam.field.station import Intent, Station
from leafcam.journal.record import Record
from leafcam.journal.storage import require_room

MAX_PHOTO_MB = 40
MAX_BUNDLE_MB = 200


@contextmanager
def received(station: Station, max_megabytes: int) -> Iterator[Path]:
    request.max_content_length = max_megabytes * 10**6
    body = request.stream
    require_room(station.folder, request.content_length or 0)
    with station.journal.working_folder() as folder:
        with (folder / "upload").open("wb") as file:
            shutil.copyfileobj(body, file)
        yield folder / "upload"


def record_upload(station: Station, intent: Intent) -> Record:
    with received(station, MAX_PHOTO_MB) as photo, station.busy:
        trim_heap()
        return station.upload(photo.read_bytes(), intent)
