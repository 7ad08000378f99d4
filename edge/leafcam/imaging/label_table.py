"""Read the table that gives each file its plant."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from leafcam.base.errors import LeafcamError
from leafcam.base.labels import Label, plain_spelling, respelt, spellings_of
from leafcam.base.plain_text import checked_label
from leafcam.base.tables import headings_of, read_table
from leafcam.base.terminal import warn
from leafcam.imaging.filing import split_of
from leafcam.imaging.named_files import NamedFiles

FILE_HEADINGS = ("file", "filename", "file_name", "photo", "image")
OPTIONAL = ("kind", "specimen", "split")
EXAMPLE = "Start it with the line 'file,plant,kind,specimen', then rows such as '1.jpg,Piper,Piper betle,vine 7'"


class Entry(NamedTuple):
    label: Label
    specimen: str | None
    split: str | None


def read_labels(table: Path, photos: Sequence[Path]) -> dict[Path, Entry]:
    headings = headings_of(table, ["plant"], EXAMPLE)
    if not (file_column := next((name for name in FILE_HEADINGS if name in headings), None)):
        raise LeafcamError(f"{table} has no column named file", EXAMPLE)
    columns = [file_column, "plant", *(name for name in OPTIONAL if name in headings)]
    files, absent = NamedFiles(photos), []
    entries: dict[Path, Entry] = {}
    spellings: dict[Label, Label] = {}
    for line, cells in read_table(table, columns, EXAMPLE):
        row, where = dict.fromkeys(OPTIONAL, "") | dict(zip(columns, cells, strict=True)), f"{table}, line {line}"
        if not (photo := files.find(row[file_column], where)):
            absent.append(f"line {line}, '{row[file_column]}'")
        elif row["plant"]:
            try:
                label = respelt(checked_label([row["plant"], row["kind"]]), spellings)
            except LeafcamError as error:
                raise LeafcamError(f"{where}: {error.cause}", error.remedy) from None
            if row["split"] and not split_of(row["split"]):
                raise LeafcamError(f"{where}: '{row['split']}' is not a split", "Write train, valid or test")
            spellings |= spellings_of([label])
            entry = Entry(label, plain_spelling(row["specimen"]) or None, split_of(row["split"]))
            if entries.setdefault(photo, entry) != entry:
                raise LeafcamError(
                    f"{where}: '{row[file_column]}' is also in an earlier row, with other values",
                    "Keep only one of them",
                )
    if not entries:
        raise LeafcamError(f"{table} gives a plant to none of the photos", EXAMPLE)
    if absent:
        warn(f"{table}: {len(absent)} rows name no photo in the folder and are left out; the first is {absent[0]}.")
    return entries
