"""The confirmed and corrected records as training folders."""

import csv
import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from leafcam.imaging.folders import CLUTTER, GROUPS_FILE, SPLIT_NAMES
from leafcam.journal.database import Journal
from leafcam.journal.storage import require_room

# What some file system forbids, what train would pass over, and PlantVillage's separator.
UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$|(?<=__)_|\.(?=xmp$|aae$)', re.IGNORECASE)
RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
MAX_NAME_BYTES = 255


class Copy(NamedTuple):
    source: Path
    name: str
    specimen: str


def write_folder(journal: Journal, folder: Path) -> int:
    copies = list(_copies(journal))
    folder.mkdir()
    for copy in copies:
        (folder / copy.name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(copy.source, folder / copy.name)
    (folder / GROUPS_FILE).write_bytes(_groups(copies))
    return len({copy.specimen for copy in copies})


def write_zip(journal: Journal, file: IO[bytes]) -> int:
    copies = list(_copies(journal))
    require_room(journal.folder, sum(copy.source.stat().st_size for copy in copies))
    with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        for copy in copies:
            archive.write(copy.source, copy.name)
        archive.writestr(GROUPS_FILE, _groups(copies))
    return len({copy.specimen for copy in copies})


def folder_name(name: str) -> str:
    """The name itself where it is safe on every system; otherwise with the trouble written as %XX."""
    safe = UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", name)
    if len(safe.encode()) > MAX_NAME_BYTES:
        return f"{safe[:50]}~{zlib.crc32(name.encode()):08x}"
    if RESERVED.fullmatch(safe) or safe.lower() in CLUTTER | SPLIT_NAMES:
        return f"%{ord(safe[0]):02X}{safe[1:]}"
    return safe


def _copies(journal: Journal) -> Iterator[Copy]:
    for record in journal:
        if record.verdict:
            folder = "/".join(map(folder_name, record.verdict))
            for photo in map(Path, record.photos):
                # The number keeps the order in which they were taken, which training cuts its folds by.
                yield Copy(journal.folder / photo, f"{folder}/{record.number:06}-{photo.name}", record.id)


def _groups(copies: list[Copy]) -> bytes:
    text = io.StringIO()
    # File names are unique, so the table needs no folder names, which a spreadsheet might take for formulas.
    csv.writer(text).writerows([("photo", "specimen"), *((Path(copy.name).name, copy.specimen) for copy in copies)])
    return text.getvalue().encode()
