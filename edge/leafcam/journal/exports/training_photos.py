"""The confirmed and corrected records as training folders."""

import re
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from leafcam.imaging.filing import is_filing
from leafcam.imaging.folders import CLUTTER, GROUPS_FILE, OTHERS_FOLDER, UNSURE_FOLDER
from leafcam.journal.exports import Tally
from leafcam.journal.exports.spreadsheets import csv_line
from leafcam.journal.exports.zipping import zipped
from leafcam.journal.store import Journal

# What some file system forbids, what train would pass over, and PlantVillage's separator.
UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$|(?<=__)_|\.(?=xmp$|aae$)', re.IGNORECASE)
RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
MAX_NAME_BYTES = 255


def training_files(journal: Journal, tally: Tally) -> Iterator[tuple[str, Iterable[bytes]]]:
    with tempfile.TemporaryFile() as groups:
        groups.write(b"photo,specimen\r\n")
        for record in journal:
            if record.verdict is None:
                tally.left_out["not confirmed or corrected"] += 1
                continue
            folder, found = "/".join(map(folder_name, record.verdict)) or OTHERS_FOLDER, False
            for path in record.photos:
                if photo := journal.photo(path):
                    # The number keeps the order in which they were taken, which training cuts its folds by.
                    name, found = f"{record.serial:06}-{PurePosixPath(path).name}", True
                    # File names are unique, so the table needs no folder names, which could pass for formulas.
                    groups.write(csv_line([name, record.id]).encode())
                    yield f"{folder}/{name}", [photo]
            tally.written += found
            tally.left_out += Counter({"its photos are gone": not found})
        groups.seek(0)
        yield GROUPS_FILE, groups


def write_folder(journal: Journal, tally: Tally, folder: Path) -> None:
    for name, content in training_files(journal, tally):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as file:
            file.writelines(content)


def write_zip(journal: Journal, tally: Tally) -> Iterator[bytes]:
    return zipped(training_files(journal, tally), 0)


def folder_name(name: str) -> str:
    """The name itself where it is safe on every system; otherwise with the trouble written as %XX."""
    safe = UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", name)
    if len(safe.encode()) > MAX_NAME_BYTES:
        return f"{safe[:50]}~{zlib.crc32(name.encode()):08x}"
    if RESERVED.fullmatch(safe) or is_filing(safe) or safe.lower() in CLUTTER | {OTHERS_FOLDER, UNSURE_FOLDER}:
        return f"%{ord(safe[0]):02X}{safe[1:]}"
    return safe
