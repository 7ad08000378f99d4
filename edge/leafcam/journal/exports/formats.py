"""The export formats by name."""

from collections.abc import Callable
from typing import IO, NamedTuple

from leafcam.journal.database import Journal
from leafcam.journal.exports.darwin_core import write_darwin_core
from leafcam.journal.exports.geojson import write_geojson
from leafcam.journal.exports.spreadsheets import write_csv, write_inaturalist
from leafcam.journal.exports.training_photos import write_zip


class Format(NamedTuple):
    write: Callable[[Journal, IO[bytes]], int]
    file_name: str
    left_out: str = ""  # why a record may be missing from it


FORMATS = {
    "csv": Format(write_csv, "leafcam.csv"),
    "geojson": Format(write_geojson, "leafcam.geojson"),
    "dwca": Format(write_darwin_core, "leafcam-dwca.zip", "no plant is named"),
    "inaturalist": Format(
        write_inaturalist, "leafcam-inaturalist.csv", "no scientific name; give 'train' a --names file"
    ),
    "photos": Format(write_zip, "leafcam-photos.zip", "not confirmed or corrected"),
}
