"""Photos on the card, and the room left for them."""

import contextlib
import io
import os
import shutil
import uuid
from pathlib import Path

from PIL import Image

from leafcam.base.atomic import sync_folder
from leafcam.imaging.photos import readable_formats
from leafcam.journal.database import StorageError

# Kept free, so that notes, corrections and the system itself still have room.
RESERVE_MB = 100
SCRATCH = "scratch"  # for uploads and downloads in progress; /tmp may be in memory
MAKE_ROOM = "Export the journal, then delete records and empty the bin, or use a larger card"
SUFFIXES = {"JPEG": "jpg", "MPO": "jpg", "HEIF": "heic"}


def free_megabytes(folder: Path) -> float:
    return shutil.disk_usage(folder).free / 1e6


def require_room(folder: Path, size: int = 0) -> None:
    free = free_megabytes(folder)
    if free - size / 1e6 < RESERVE_MB:
        raise StorageError(f"The disk is nearly full ({free:.0f} MB free), so nothing new is saved", MAKE_ROOM)


def store_photo(folder: Path, photo: bytes) -> str:
    """Put the photo safely on the disk, as it is, and return its path below the folder."""
    require_room(folder, len(photo))
    name = uuid.uuid4().hex
    kind = Image.open(io.BytesIO(photo), formats=readable_formats()).format or ""
    relative = f"photos/{name[:2]}/{name}.{SUFFIXES.get(kind, kind.lower())}"
    path = folder / relative
    try:
        new_folder = not path.parent.exists()
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(photo)
            file.flush()
            os.fsync(file.fileno())
        for each in path.parents[: 3 if new_folder else 1]:
            sync_folder(each)
    except OSError as error:
        with contextlib.suppress(OSError):
            path.unlink()
        raise StorageError(f"The photo could not be saved ({error.strerror})", MAKE_ROOM) from None
    return relative
