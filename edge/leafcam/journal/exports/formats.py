"""The export formats by name."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from leafcam.base.errors import LeafcamError
from leafcam.journal.exports import Tally
from leafcam.journal.exports.backup import is_backup, write_backup
from leafcam.journal.exports.darwin_core import is_darwin_core_export, write_darwin_core
from leafcam.journal.exports.geojson import is_geojson_export, write_geojson
from leafcam.journal.exports.inaturalist import is_inaturalist_export, write_inaturalist
from leafcam.journal.exports.report import is_report, write_report
from leafcam.journal.exports.spreadsheets import is_csv_export, is_summary, write_csv, write_summary
from leafcam.journal.exports.training_photos import write_zip
from leafcam.journal.store import Journal


class Format(NamedTuple):
    write: Callable[[Journal, Tally], Iterator[bytes]]
    file_name: str
    is_earlier: Callable[[Path], bool] = lambda _: False  # whether a file is such an export, and may be replaced
    in_parts: bool = False  # whether each piece is a file of its own


FORMATS = {
    "csv": Format(write_csv, "leafcam.csv", is_csv_export),
    "geojson": Format(write_geojson, "leafcam.geojson", is_geojson_export),
    "dwca": Format(write_darwin_core, "leafcam-dwca.zip", is_darwin_core_export),
    "inaturalist": Format(write_inaturalist, "leafcam-inaturalist.csv", is_inaturalist_export, in_parts=True),
    "photos": Format(write_zip, "leafcam-photos.zip"),
    "summary": Format(write_summary, "leafcam-summary.csv", is_summary),
    "report": Format(write_report, "leafcam-report.html", is_report),
    "backup": Format(write_backup, "leafcam-backup.zip", is_backup),
}


def format_named(name: str, places: bool = True) -> Format:
    if places:
        return FORMATS[name]
    if name != "report":
        raise LeafcamError(
            f"The {name} format cannot leave places out", "Use the report or the summary, which has none"
        )
    return FORMATS[name]._replace(write=partial(write_report, places=False))


def part_name(first: Path, number: int) -> Path:
    return first if number == 1 else first.with_stem(f"{first.stem}-part{number}")
