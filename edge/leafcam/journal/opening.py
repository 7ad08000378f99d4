"""Open a journal to write to it, or open a journal or a backup to read it and leave it as it is."""

import contextlib
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from leafcam.base.errors import LeafcamError
from leafcam.base.moment import Moment, untrusted_now
from leafcam.journal.database import FILE, Database
from leafcam.journal.lock import lock_journal
from leafcam.journal.migration import VERSION, require_readable
from leafcam.journal.storage import clear_leftovers, read_photo, require_room, working_folder
from leafcam.journal.store import Journal

MAX_STORED_PHOTO_MB = 500

DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


@contextmanager
def writing(folder: Path, now: Callable[[], Moment] = untrusted_now) -> Iterator[Journal]:
    """It is made or migrated if need be, and no other writer gets it meanwhile."""
    if folder.exists() and not folder.is_dir():
        raise LeafcamError(f"{folder} is a file, and a journal is a folder", "Choose a journal's folder, or a new one")
    folder.mkdir(0o700, parents=True, exist_ok=True)  # It holds where rare plants grow.
    with closing(lock_journal(folder)), closing(Database(folder / FILE)) as database:
        clear_leftovers(folder)
        yield Journal(database, now=now)


@contextmanager
def reading(source: Path, scratch: Path) -> Iterator[Journal]:
    """A backup is unpacked, and an older format is migrated, in a copy somewhere under `scratch`."""
    with contextlib.ExitStack() as stack:
        if source.is_file() and zipfile.is_zipfile(source):
            copy = stack.enter_context(working_folder(scratch)) / FILE
            with _undamaged(source):
                archive = stack.enter_context(zipfile.ZipFile(source))
                _unpack_database(archive, copy)
            database, photos = Database(copy, durable=False), partial(_zipped_photo, archive)
        elif (source / FILE).is_file():
            database, photos = stack.enter_context(closing(Database(source / FILE))), partial(read_photo, source)
            require_readable(database)
            if database.version < VERSION:
                copy = stack.enter_context(working_folder(scratch)) / FILE
                database.copy_to(copy)
                database = Database(copy, durable=False)
        else:
            raise LeafcamError(
                f"{source} holds no journal",
                "Give the folder that 'leafcam field' had as --data, or a whole backup of it",
            )
        yield Journal(stack.enter_context(closing(database)), [photos], scratch=scratch)


def _unpack_database(archive: zipfile.ZipFile, path: Path) -> None:
    if FILE not in archive.NameToInfo:
        raise LeafcamError(
            f"{archive.filename} is not a backup of a journal", "Make one with: leafcam export JOURNAL --format backup"
        )
    require_room(path.parent, archive.getinfo(FILE).file_size)
    archive.extract(FILE, path.parent)


def _zipped_photo(archive: zipfile.ZipFile, name: str) -> bytes | None:
    if name not in archive.NameToInfo:
        return None
    with _undamaged(archive.filename):
        if archive.getinfo(name).file_size > MAX_STORED_PHOTO_MB * 10**6:
            raise zipfile.BadZipFile(f"{name} has over {MAX_STORED_PHOTO_MB} MB")
        return archive.read(name)


@contextmanager
def _undamaged(backup: object) -> Iterator[None]:
    try:
        yield
    except DAMAGED_ZIP as error:
        raise LeafcamError(f"The backup {backup} is damaged ({error})", "Copy it again, or make a new one") from None
