"""Read groups.csv, which says what photos show the same specimen."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from leafcam.base.errors import LeafcamError
from leafcam.base.labels import plain_spelling
from leafcam.base.terminal import warn
from leafcam_train.data.tables import read_table

COLUMNS = ("photo", "specimen")
EXAMPLE = "Start it with the line 'photo,specimen', then rows such as 'Piper/Piper betle/1.jpg,vine 7'"


def read_specimens(table: Path, photos: Sequence[Path]) -> dict[Path, str]:
    """The specimen of each listed photo. `photos` are paths below the table's folder."""
    by_ending: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for photo in photos:
        parts = _parts(photo.as_posix())
        for start in range(len(parts)):
            by_ending[parts[start:]].append(photo)
    whole = {_parts(photo.as_posix()) for photo in photos}

    specimens: dict[Path, str] = {}
    absent = []
    for line, (name, written) in read_table(table, COLUMNS, EXAMPLE):
        parts, specimen = _parts(name), plain_spelling(written)
        # A row may give less of the path than we know, or more.
        ending = next((parts[start:] for start in range(len(parts)) if parts[start:] in whole), parts)
        matches = by_ending.get(ending, [])
        if not matches:
            absent.append(f"line {line}, '{name}'")
        elif len(matches) > 1:
            raise LeafcamError(
                f"{table}, line {line}: '{name}' may be {matches[0]} or {matches[1]}",
                "Write its path from the plant's folder on",
            )
        elif specimen and specimens.setdefault(matches[0], specimen) != specimen:
            raise LeafcamError(f"{table}, line {line}: '{name}' is listed under two specimens", "Keep one of the rows")
    if absent and not specimens:
        raise LeafcamError(f"{table} names no photo that is in its folder (see {absent[0]})", EXAMPLE)
    if not specimens:
        warn(f"{table} gives no photo a specimen, so only near-duplicates are kept together.")
    if absent:
        warn(f"{table}: {len(absent)} rows name no photo in the folder and are left out; the first is {absent[0]}.")
    return specimens


def _parts(path: str) -> tuple[str, ...]:
    return tuple(plain_spelling(part) for part in path.replace("\\", "/").split("/") if part not in ("", "."))
