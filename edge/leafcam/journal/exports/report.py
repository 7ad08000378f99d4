"""One page for a grower, which needs no network and prints well."""

import base64
import contextlib
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafcam.base.atomic import first_bytes
from leafcam.base.errors import PhotoError
from leafcam.base.labels import label_text
from leafcam.imaging.photos import load_photo, to_jpeg
from leafcam.journal.exports import Tally
from leafcam.journal.store import Journal
from leafcam.journal.summary import Point, points_of, summarise

MARK = b'<meta name="generator" content="leafcam report">'
MAX_EXAMPLES = 24
EXAMPLE_SIDE = 320
MAP_WIDTH, MAP_HEIGHT, MAP_MARGIN = 640, 420, 30
METRES_PER_DEGREE = 111_320
LEAST_SPAN_METRES = 50


class Sketch(NamedTuple):
    marks: Sequence[tuple[int, int, str]]  # across, down and health; points that fall together are drawn once
    bar_metres: int
    bar_length: float
    centre: tuple[float, float]


def write_report(journal: Journal, tally: Tally, places: bool = True) -> Iterator[bytes]:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    groups = summarise(journal)
    tally.written = sum(group.records for group in groups)

    def distinct(column: str) -> list[str]:
        return [
            each
            for (each,) in journal.database.run(f"SELECT DISTINCT {column} FROM records WHERE NOT deleted ORDER BY 1")
            if each
        ]

    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    page = environment.get_template("report.html").generate(
        groups=groups,
        records=tally.written,
        reviewed=sum(group.reviewed for group in groups),
        days=sorted({group.day for group in groups} - {""}),
        observers=distinct("observer"),
        models=distinct("model"),
        places=places,
        sketch=_sketch(list(points_of(journal))) if places else None,
        width=MAP_WIDTH,
        height=MAP_HEIGHT,
        examples=_examples(journal),
    )
    return (piece.encode(errors="replace") for piece in page)


def is_report(path: Path) -> bool:
    return MARK in first_bytes(path)


def _sketch(points: Sequence[Point]) -> Sketch | None:
    if not points:
        return None
    # Longitudes are counted from the first point's, so that a survey on the date line stays in one piece.
    latitudes = np.array([each.latitude for each in points])
    longitudes = (np.array([each.longitude for each in points]) - points[0].longitude + 180) % 360 - 180
    latitude, longitude = ((each.min() + each.max()) / 2 for each in (latitudes, longitudes))
    east, north = (
        (longitudes - longitude) * METRES_PER_DEGREE * math.cos(math.radians(latitude)),
        (latitudes - latitude) * METRES_PER_DEGREE,
    )
    zoom = min(
        (side - 2 * MAP_MARGIN) / max(np.ptp(each), LEAST_SPAN_METRES)
        for side, each in ((MAP_WIDTH, east), (MAP_HEIGHT, north))
    )
    across, down = (
        (each / 2).round().astype(int) * 2 for each in (MAP_WIDTH / 2 + zoom * east, MAP_HEIGHT / 2 - zoom * north)
    )
    # What is not healthy is drawn last, on top.
    marks = sorted(
        set(zip(across.tolist(), down.tolist(), (each.health or "" for each in points), strict=True)),
        key=lambda mark: (mark[2], mark),
    )
    bar = max(step * 10**power for power in range(8) for step in (1, 2, 5) if step * 10**power * zoom < MAP_WIDTH / 3)
    return Sketch(marks, bar, bar * zoom, (latitude, (longitude + points[0].longitude + 180) % 360 - 180))


def _examples(journal: Journal) -> Iterator[tuple[str, str, bool]]:
    """For the commonest labels: the name, a small copy of a photo without its tags, and whether a person checked it."""
    query = """
        SELECT label, photos, max(review != 'unreviewed') FROM records WHERE NOT deleted AND label != '[]'
        GROUP BY label ORDER BY count(*) DESC, label LIMIT ?
    """
    for label, photos, reviewed in journal.database.run(query, MAX_EXAMPLES):
        with contextlib.suppress(PhotoError):
            jpeg = to_jpeg(load_photo(journal.photo(json.loads(photos)[0]) or b""), EXAMPLE_SIDE)
            yield label_text(json.loads(label)), base64.b64encode(jpeg).decode(), bool(reviewed)
