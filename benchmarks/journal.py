"""Time and peak memory of export, backup, merge and repair, on Linux: python benchmarks/journal.py 5000 50000"""

import argparse
import contextlib
import os
import tempfile
import uuid
from pathlib import Path

import numpy as np

from leafcam.base.moment import Moment
from leafcam.base.place import Place
from leafcam.base.terminal import table
from leafcam.diagnostics.timing import time_command
from leafcam.imaging.photos import to_jpeg
from leafcam.inference.answer import Answer
from leafcam.journal.opening import writing
from leafcam.journal.record import Record
from leafcam.journal.storage import THUMBNAIL_SIDE, photo_path
from leafcam_train.data.drawn import DEMO_PLANTS, draw_leaf

ANSWER = Answer("identified", ("Piper",), ("Piper",), 0.9, 0.9, "sure", "A close match.", (), "00000001")
COMMANDS = (
    "export a --format csv -o a.csv",
    "export a --format dwca -o a-dwca.zip",
    "export a --format inaturalist -o a-inaturalist.csv",
    "export a --format summary -o a-summary.csv",
    "export a --format report -o a.html",
    "export a --format backup -o a.zip",
    "merge a.zip -o b",
    "merge a -o b",
    "export a b --format csv -o both.csv",
    "repair a",
)


def fill(folder: Path, records: int) -> None:
    """Each record has a small photo, and every third has been corrected. They cover 20 plots and 28 days."""
    photo = to_jpeg(draw_leaf(DEMO_PLANTS[0], np.random.default_rng(0)), THUMBNAIL_SIDE)
    rng = np.random.default_rng(0)
    with writing(folder) as journal, journal.database.transaction():
        journal.learn_taxa({("Piper",): "Piper"})
        for number in range(records):
            name = uuid.uuid4()
            path = photo_path(name, photo)
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(photo)
            moment = Moment(f"2026-08-{1 + 28 * number // records:02}T09:00:00+05:30", "gps")
            place = Place(9.5 + rng.random() / 50, 76.25 + rng.random() / 50, 4, "gps")
            journal.add(Record(str(name), moment, place, ANSWER, (path,), plot=f"Plot {number % 20}"), photo)
            if number % 3 == 0:
                journal.change(str(name), verdict=("Piper", "Piper longum"), note="By the well")
    os.sync()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=int, nargs="+")
    sizes = parser.parse_args().records
    rows = {command: [command] for command in COMMANDS}
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            fill(Path("a"), size)
            for command, row in rows.items():
                seconds, megabytes = time_command(command.split())
                row.append(f"{seconds:.1f} s, {megabytes:.0f} MB")
    print(table([["", *(f"{size} records" for size in sizes)], *rows.values()]))


if __name__ == "__main__":
    main()
