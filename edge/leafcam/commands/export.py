"""Write the field journal as a table, a map, an archive or training photos."""

import argparse
from pathlib import Path

from leafcam.base.atomic import replacing
from leafcam.base.errors import LeafcamError
from leafcam.base.terminal import printable
from leafcam.journal.database import Journal
from leafcam.journal.exports.formats import FORMATS
from leafcam.journal.exports.training_photos import write_folder

# What the app keeps in its folder.
APP_FILES = ("journal.sqlite", "journal.sqlite-journal", "photos", "models", "credentials", "scratch")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the --data folder of 'field'")
    parser.add_argument("--format", choices=FORMATS, required=True)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="PATH", help="a file; for photos, a new folder"
    )


def run(options: argparse.Namespace) -> int:
    journal, output, chosen = Journal(options.folder), options.output, FORMATS[options.format]
    if any(output.resolve().is_relative_to((options.folder / name).resolve()) for name in APP_FILES):
        raise LeafcamError(f"{output} is part of the journal itself", "Choose another place for -o")
    if options.format == "photos":
        if output.exists() and (not output.is_dir() or any(output.iterdir())):
            raise LeafcamError(f"{output} exists and is not empty", "Choose a new folder; 'train' takes several")
        with replacing(output) as scratch:
            written = write_folder(journal, scratch)
    else:
        if output.is_dir():
            raise LeafcamError(f"{output} is a folder", f"Name a file, such as {output / chosen.file_name}")
        with replacing(output) as scratch, scratch.open("wb") as file:
            written = chosen.write(journal, file)
    print(printable(f"Wrote {written} records to {output}."))
    if chosen.left_out and (missing := sum(1 for _ in journal) - written) > 0:
        print(f"Left out {missing}: {chosen.left_out}.")
    return 0
