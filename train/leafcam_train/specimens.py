"""Read groups.csv, which says what photos show the same specimen."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from leafcam.errors import LeafcamError
from leafcam.terminal import warn
from leafcam_train.spelling import plain_spelling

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
    for line, name, specimen in _rows(table):
        parts = _parts(name)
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
    if absent:
        warn(f"{table}: {len(absent)} rows name no photo in the folder and are left out; the first is {absent[0]}.")
    return specimens


def _rows(table: Path) -> Iterator[tuple[int, str, str]]:
    try:
        text = table.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise LeafcamError(f"{table} is not UTF-8 text", "Save it as 'CSV UTF-8'") from None
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            header = next(
                (cells for row in reader if set(COLUMNS) <= set(cells := list(map(plain_spelling, row)))), None
            )
            if header:
                break
        else:
            raise LeafcamError(f"{table} has no header naming the columns photo and specimen", EXAMPLE)
        photo, specimen = map(header.index, COLUMNS)
        for row in reader:
            if any(cell.strip() for cell in row[len(header) :]):
                raise LeafcamError(
                    f"{table}, line {reader.line_num}: more cells than the header has",
                    f"Put quotes around names that hold '{delimiter}'",
                )
            row += [""] * len(header)
            if row[photo].strip() and list(map(plain_spelling, row[: len(header)])) != header:
                yield reader.line_num, row[photo].strip(), plain_spelling(row[specimen])
    except csv.Error as error:
        raise LeafcamError(f"{table} is not a CSV table ({error})", "Save it as 'CSV UTF-8'") from None


def _parts(path: str) -> tuple[str, ...]:
    return tuple(plain_spelling(part) for part in path.replace("\\", "/").split("/") if part not in ("", "."))
