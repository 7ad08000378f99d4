"""The records, in SQLite. When a call here returns, its change is on the disk."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from leafcam.base.atomic import sync_folder
from leafcam.base.errors import LeafcamError
from leafcam.base.labels import Label, plain_spelling
from leafcam.base.moment import Moment
from leafcam.base.place import Place
from leafcam.inference.answer import Answer
from leafcam.journal.record import Record

FILE = "journal.sqlite"
VERSION = 1
PAGE = 30
VIEWS = {
    "all": "NOT deleted",
    "unreviewed": "NOT deleted AND review = 'unreviewed'",
    "reviewed": "NOT deleted AND review != 'unreviewed'",
    "unsure": "NOT deleted AND status != 'identified'",
    "deleted": "deleted",
}


class StorageError(LeafcamError):
    """The disk is full or failing."""


class NoSuchRecord(LeafcamError):
    def __init__(self) -> None:
        super().__init__("There is no such record", "Reload the history")


class Journal:
    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder = folder
        if create:
            folder.mkdir(0o700, parents=True, exist_ok=True)  # It holds where rare plants grow.
        elif not (folder / FILE).is_file():
            raise LeafcamError(f"{folder} holds no journal", "Give the folder that 'leafcam field' had as --data")
        self._lock = threading.RLock()
        with self._guarded():
            self._database = database = sqlite3.connect(folder / FILE, timeout=10, check_same_thread=False)
            database.row_factory = sqlite3.Row
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise LeafcamError(f"{folder} was written by a newer leafcam (format {version})", "Upgrade leafcam")
            # A rollback journal keeps the database one file, which is what people copy off a card.
            database.executescript("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON")
            if version == 0:
                schema = files(__package__).joinpath("schema.sql").read_text()
                database.executescript(f"BEGIN; {schema} PRAGMA user_version = {VERSION}; COMMIT")
                sync_folder(folder.resolve().parent)

    def add(self, record: Record, thumbnail: bytes) -> Record:
        with self._transaction() as database:
            row = _row(record)
            cursor = database.execute(f"INSERT INTO records ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
            database.execute("INSERT INTO thumbnails VALUES (?, ?)", (record.id, thumbnail))
        return replace(record, number=cursor.lastrowid or 0)

    def change(self, record_id: str, **changes: Any) -> Record:
        with self._transaction() as database:
            record = replace(self.get(record_id), **changes)
            row = _row(record)
            database.execute(f"UPDATE records SET {', '.join(f'{key} = :{key}' for key in row)} WHERE id = :id", row)
        return record

    def forget_deleted(self) -> list[str]:
        """Drop the deleted records for good, and return their photos."""
        with self._transaction() as database:
            rows = database.execute("SELECT photos FROM records WHERE deleted").fetchall()
            database.execute("DELETE FROM records WHERE deleted")
        return [photo for (photos,) in rows for photo in json.loads(photos)]

    def get(self, record_id: str) -> Record:
        return _record(self._one("SELECT * FROM records WHERE id = ?", record_id))

    def thumbnail(self, record_id: str) -> bytes:
        return bytes(self._one("SELECT jpeg FROM thumbnails WHERE id = ?", record_id)[0])

    def history(self, view: str = "all", text: str = "", before: int | None = None) -> list[Record]:
        """A page of records, newest first."""
        if view not in VIEWS:
            raise LeafcamError(f"There is no view '{view}'", f"Use one of {', '.join(VIEWS)}")
        words = plain_spelling(text).split()[:8]
        conditions = " AND ".join([VIEWS[view], "number < ?", *["instr(words, ?)"] * len(words)])
        query = f"SELECT * FROM records WHERE {conditions} ORDER BY number DESC LIMIT {PAGE}"
        return [_record(row) for row in self._all(query, max(0, min(before or 2**62, 2**62)), *words)]

    def __iter__(self) -> Iterator[Record]:
        """Every record that is not deleted, oldest first, in batches so that captures can go on."""
        last = 0
        while rows := self._all(
            "SELECT * FROM records WHERE NOT deleted AND number > ? ORDER BY number LIMIT 500", last
        ):
            yield from map(_record, rows)
            last = rows[-1]["number"]

    def verdicts(self) -> list[Label]:
        rows = self._all("SELECT DISTINCT verdict FROM records WHERE verdict IS NOT NULL")
        return [tuple(json.loads(verdict)) for (verdict,) in rows]

    def taxa(self) -> dict[Label, str]:
        return {tuple(json.loads(label)): name for label, name in self._all("SELECT label, name FROM taxa")}

    def learn_taxa(self, taxa: Mapping[Label, str]) -> None:
        rows = [(json.dumps(label), name) for label, name in taxa.items() - self.taxa().items()]
        with self._transaction() as database:
            database.executemany("INSERT OR REPLACE INTO taxa VALUES (?, ?)", rows)

    def verify(self) -> None:
        with self._guarded():
            if (finding := self._all("PRAGMA quick_check(1)")[0][0]) != "ok":
                raise sqlite3.DatabaseError(finding)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _one(self, query: str, record_id: str) -> sqlite3.Row:
        rows = self._all(query, record_id)
        if not rows:
            raise NoSuchRecord
        return rows[0]

    def _all(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._guarded():
            return self._database.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._guarded(), self._database:
            yield self._database

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            raise StorageError(
                f"The journal in {self.folder} cannot be used ({error})",
                "Check the card's free space and health; copy the folder before any repair",
            ) from None


def _row(record: Record) -> dict[str, Any]:
    place = astuple(record.place) if record.place else (None,) * 4
    return {
        "id": record.id,
        "deleted": record.deleted,
        "review": record.review,
        "status": record.answer.status,
        "words": plain_spelling(" ".join([*record.label, record.note, record.moment.time[:10]])),
        "time": record.moment.time,
        "time_source": record.moment.source,
        **dict(zip(("latitude", "longitude", "accuracy", "place_source"), place, strict=True)),
        "model": record.answer.model,
        "answer": json.dumps(record.answer.as_dict()),
        "photos": json.dumps(record.photos),
        "verdict": record.verdict and json.dumps(record.verdict),
        "note": record.note,
    }


def _record(row: sqlite3.Row) -> Record:
    return Record(
        row["id"],
        Moment(row["time"], row["time_source"]),
        row["place_source"] and Place(row["latitude"], row["longitude"], row["accuracy"], row["place_source"]),
        Answer.from_dict(json.loads(row["answer"])),
        tuple(json.loads(row["photos"])),
        row["verdict"] and tuple(json.loads(row["verdict"])),
        row["note"],
        bool(row["deleted"]),
        row["number"],
    )
