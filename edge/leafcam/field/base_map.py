"""Tiles from an MBTiles file, which is SQLite."""

import html
import re
import sqlite3
import threading
from pathlib import Path

from leafcam.base.errors import LeafcamError

PICTURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"RIFF": "image/webp"}


class BaseMap:
    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        try:
            self._file = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, check_same_thread=False)
            zooms = [self._file.execute(f"SELECT {end}(zoom_level) FROM tiles").fetchone()[0] for end in ("min", "max")]
            tile = self._file.execute("SELECT tile_data FROM tiles LIMIT 1").fetchone()
            credit = self._file.execute("SELECT value FROM metadata WHERE name = 'attribution'").fetchone()
        except sqlite3.DatabaseError as error:
            raise LeafcamError(
                f"{path} is not an MBTiles map ({error})", "Check the path, or leave out --map"
            ) from None
        if not tile or not _kind(tile[0]):
            raise LeafcamError(
                f"{path} holds no picture tiles", "Export the map as PNG or JPEG tiles; vector tiles cannot be drawn"
            )
        self.about = {"zooms": zooms, "credit": html.unescape(re.sub("<[^>]*>", "", str(credit[0]))) if credit else ""}

    def tile(self, zoom: int, column: int, row: int) -> tuple[bytes, str] | None:
        """Rows are given from the north, as browsers count them; the file counts from the south."""
        if zoom > 30 or max(column, row) >= 2**zoom:
            return None
        query = "SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?"
        with self._lock:
            found = self._file.execute(query, (zoom, column, 2**zoom - 1 - row)).fetchone()
        return (found[0], kind) if found and (kind := _kind(found[0])) else None


def _kind(tile: object) -> str | None:
    return next((kind for start, kind in PICTURES.items() if isinstance(tile, bytes) and tile.startswith(start)), None)
