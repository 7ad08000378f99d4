"""CSV for a spreadsheet, and for iNaturalist's bulk import."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import IO

from leafcam.journal.database import Journal
from leafcam.journal.exports.rows import Row, rows_of

INATURALIST_COLUMNS = (
    "Taxon name",
    "Date observed",
    "Description",
    "Place name",
    "Latitude",
    "Longitude",
    "Tags",
    "Geoprivacy",
)
# Where the list separator is a semicolon, Excel starts a new cell at one, whatever our quotes say.
FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[ \"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def write_csv(journal: Journal, file: IO[bytes]) -> int:
    file.write(codecs.BOM_UTF8)  # Without it Excel garbles every name that is not ASCII.
    return _write(file, [field.name for field in fields(Row)], (vars(row).values() for row in rows_of(journal)))


def write_inaturalist(journal: Journal, file: IO[bytes]) -> int:
    # One unknown taxon fails the whole import. Wild medicinal plants get dug up, so places go in obscured.
    rows = (
        (
            row.scientific_name,
            row.trusted_time,
            f"{row.provenance} {row.remarks}".strip(),
            "",
            row.latitude,
            row.longitude,
            "leafcam",
            "obscured",
        )
        for row in rows_of(journal)
        if row.scientific_name
    )
    return _write(file, INATURALIST_COLUMNS, rows)


def _write(file: IO[bytes], header: Sequence[str], rows: Iterable[Iterable[object]]) -> int:
    writer = csv.writer(codecs.getwriter("utf-8")(file, "replace"))
    writer.writerow(header)
    count = 0
    for row in rows:
        writer.writerow(FORMULA_START.sub(r"\1'", cell) if isinstance(cell, str) else cell for cell in row)
        count += 1
    return count
