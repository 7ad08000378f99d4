"""GeoJSON (RFC 7946), for maps."""

import json
from typing import IO

from leafcam.journal.database import Journal
from leafcam.journal.exports.rows import rows_of


def write_geojson(journal: Journal, file: IO[bytes]) -> int:
    # Written a feature at a time: a season's records would not fit a small Pi's memory.
    file.write(b'{"type": "FeatureCollection", "features": [')
    count = 0
    for count, row in enumerate(rows_of(journal), 1):
        point = None if row.latitude is None else {"type": "Point", "coordinates": [row.longitude, row.latitude]}
        feature = {"type": "Feature", "id": row.id, "geometry": point, "properties": vars(row)}
        file.write((b",\n" if count > 1 else b"\n") + json.dumps(feature).encode())
    file.write(b"\n]}\n")
    return count
