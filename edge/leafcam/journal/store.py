"""The records of one journal. When a call here returns, its change is on the disk."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from leafcam.base.errors import LeafcamError
from leafcam.base.labels import Label, plain_spelling
from leafcam.base.moment import Moment, untrusted_now
from leafcam.journal.changes import Stamp, edits_of, erasure, first_changes, next_change
from leafcam.journal.database import Database
from leafcam.journal.migration import BATCH, migrate
from leafcam.journal.record import Record
from leafcam.journal.storage import WORKING, PhotoReader, read_photo, working_folder
from leafcam.journal.tables import absorb, history_of, record_of

PAGE = 30
VIEWS = {
    "all": "NOT deleted",
    "unreviewed": "NOT deleted AND (review = 'unreviewed' OR conflicts != '[]')",
    "reviewed": "NOT deleted AND review != 'unreviewed'",
    "unsure": "NOT deleted AND status != 'identified'",
    "conflicts": "conflicts != '[]'",
    "deleted": "deleted",
}
# The edits that changing each of a record's attributes makes. A verdict accepts the photos that it was given on.
FIELDS = {
    "moment": {"time"},
    "place": {"place"},
    "answer": {"photos"},
    "photos": {"photos", "verdict"},
    "verdict": {"verdict", "photos"},
    "taxon": {"verdict"},
    "teaches": {"verdict"},
    "note": {"note"},
    "observer": {"observer"},
    "plot": {"plot"},
    "deleted": {"deleted"},
}


class NoSuchRecord(LeafcamError):
    def __init__(self) -> None:
        super().__init__("There is no such record", "Reload the history")


class Journal:
    def __init__(
        self,
        database: Database,
        photos: Sequence[PhotoReader] = (),
        now: Callable[[], Moment] = untrusted_now,
        scratch: Path | None = None,
    ) -> None:
        """By default its `photos` and its working files are in the database's own folder."""
        migrate(database)
        self.database = database
        self.folder = database.path.parent
        self._photos = photos or [partial(read_photo, self.folder)]
        self._now = now
        self.working_folder = (
            partial(working_folder, scratch) if scratch else partial(working_folder, self.folder, WORKING)
        )

    def add(self, record: Record, thumbnail: bytes, recovered: bool = False) -> Record:
        with self.database.transaction():
            serial = 1 + self.database.run("SELECT ifnull(max(seq), 0) FROM sqlite_sequence")[0][0]
            added = absorb(self.database, first_changes(replace(record, serial=serial), self.stamp(), recovered))
            self.keep_thumbnail(record.id, thumbnail)
        assert added
        return added

    def change(self, record_id: str, **changes: Any) -> Record:
        """Setting a field settles any conflict over it."""
        with self.database.transaction():
            old = self.get(record_id)
            if "photos" in changes:  # Nobody has looked at the new photo yet.
                changes = {"verdict": None, **changes}
            if changes.get("verdict", old.verdict) != old.verdict:
                changes = {"taxon": None, "teaches": None, **changes}
            before, after = edits_of(old), edits_of(replace(old, **changes))
            fields = {field for name in changes for field in FIELDS[name]}
            edits = {field: after[field] for field in fields if after[field] != before[field] or field in old.disputed}
            if edits:
                absorb(self.database, [next_change(history_of(self.database, record_id), self.stamp(), edits)])
            return self.get(record_id)

    def empty_bin(self) -> None:
        """Erase the deleted records and their photos, but none that awaits a person's decision."""
        photos: list[str] = []
        with self.database.transaction():
            for record_id, names in self.database.run(
                "SELECT id, photos FROM records WHERE deleted AND conflicts = '[]'"
            ):
                self.erase(record_id)
                photos += json.loads(names)
        self.discard(photos)

    def erase(self, record_id: str) -> None:
        """Inside a transaction. Its photos' files stay until they are discarded."""
        absorb(self.database, [erasure(history_of(self.database, record_id), self.stamp(), self.get(record_id).photos)])

    def discard(self, photos: Iterable[str]) -> None:
        """Delete those of the photos that no record has."""
        for photo in photos:
            if not self.has_photo(photo):
                (self.folder / photo).unlink(missing_ok=True)

    def has_photo(self, photo: str) -> bool:
        return bool(self.database.run("SELECT 1 FROM photos WHERE path = ?", photo))

    def photo(self, name: str) -> bytes | None:
        return next(filter(None, (read(name) for read in self._photos)), None)

    def get(self, record_id: str) -> Record:
        rows = self.database.run("SELECT * FROM records WHERE id = ?", record_id)
        if not rows:
            raise NoSuchRecord
        return record_of(rows[0])

    def thumbnail(self, record_id: str, of_photo: str | None = None) -> bytes | None:
        """It shows the record's first photo."""
        rows = self.database.run("SELECT jpeg, photos FROM thumbnails JOIN records USING (id) WHERE id = ?", record_id)
        return bytes(rows[0][0]) if rows and of_photo in (None, json.loads(rows[0][1])[0]) else None

    def keep_thumbnail(self, record_id: str, jpeg: bytes) -> None:
        self.database.run("INSERT OR IGNORE INTO thumbnails VALUES (?, ?)", record_id, jpeg)

    def history(
        self, view: str = "all", text: str = "", before: int | None = None, days: tuple[str, str] = ("", "")
    ) -> list[Record]:
        """A page of records, newest first. `days` are the first and the last, as 2027-03-04."""
        conditions = [_condition(view), "number < ?", "substr(time, 1, 10) BETWEEN ? AND ?"]
        values: list[object] = [max(0, min(before or 2**62, 2**62)), days[0], days[1] or "9"]
        local = [
            (label, plain_spelling(name)) for label, name in self.database.run("SELECT label, name FROM local_names")
        ]
        for word in plain_spelling(text).split()[:8]:
            # A plant's JSON, less its bracket, starts those of its kinds.
            starts = sorted({label[:-1] for label, name in local if word in name})[:100]
            conditions.append(f"({' OR '.join(['instr(words, ?)', *['instr(label, ?) = 1'] * len(starts)])})")
            values += [word, *starts]
        query = f"SELECT * FROM records WHERE {' AND '.join(conditions)} ORDER BY number DESC LIMIT {PAGE}"
        return [record_of(row) for row in self.database.run(query, *values)]

    def count(self, view: str = "all") -> int:
        return int(self.database.run(f"SELECT count(*) FROM records WHERE {_condition(view)}")[0][0])

    def __iter__(self) -> Iterator[Record]:
        return (record for record in self.with_the_bin() if not record.deleted)

    def with_the_bin(self) -> Iterator[Record]:
        """Each unit's records in the order that it made them, in batches so that captures can go on."""
        query = "SELECT * FROM records WHERE (origin, serial, id) > (?, ?, ?) ORDER BY origin, serial, id LIMIT ?"
        last = ("", 0, "")
        while rows := self.database.run(query, *last, BATCH):
            yield from map(record_of, rows)
            last = (rows[-1]["origin"], rows[-1]["serial"], rows[-1]["id"])

    def verdicts(self) -> list[Label]:
        rows = self.database.run("SELECT DISTINCT verdict FROM records WHERE verdict IS NOT NULL")
        return [tuple(json.loads(verdict)) for (verdict,) in rows]

    def last_taxon(self, verdict: Label) -> str | None:
        """The scientific name that a person last gave with this verdict."""
        said = "verdict = ? AND taxon IS NOT NULL AND NOT deleted"
        rows = self.database.run(
            f"SELECT taxon FROM records WHERE {said} ORDER BY number DESC LIMIT 1", json.dumps(verdict)
        )
        return rows[0][0] if rows else None

    def taxa(self, origin: str | None = None) -> dict[Label, str]:
        """The names that one journal's models gave, by default this one's; and those on which all others agree."""
        agreed = self.database.run("SELECT label, min(name) FROM names GROUP BY label HAVING min(name) = max(name)")
        own = self.database.run("SELECT label, name FROM names WHERE journal = ?", origin or self.facts["id"])
        return {tuple(json.loads(label)): name for label, name in agreed + own}

    def learn_taxa(self, taxa: Mapping[Label, str]) -> None:
        with self.database.transaction():
            for label, name in taxa.items():
                self.database.run(
                    "INSERT INTO names VALUES (?, ?, ?, 0) ON CONFLICT (journal, label) "
                    "DO UPDATE SET name = excluded.name, revision = revision + 1 WHERE name != excluded.name",
                    self.facts["id"],
                    json.dumps(label),
                    name,
                )

    def merge_name(self, journal: str, label: str, name: str, revision: int) -> None:
        self.database.run(
            "INSERT INTO names VALUES (?, ?, ?, ?) ON CONFLICT (journal, label) DO UPDATE "
            "SET name = excluded.name, revision = excluded.revision "
            "WHERE (excluded.revision, excluded.name) > (revision, name)",
            *(journal, label, name, revision),
        )

    @property
    def facts(self) -> dict[str, str]:
        """Its `id`, its `unit`, and the details of its publication."""
        return {row["name"]: row["value"] for row in self.database.run("SELECT name, value FROM facts")}

    def note_facts(self, facts: Mapping[str, str]) -> None:
        with self.database.transaction():
            for name, value in facts.items():
                self.database.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    def stamp(self) -> Stamp:
        facts, now = self.facts, self._now()
        return Stamp(facts["id"], facts["unit"], now.time, now.source)


def _condition(view: str) -> str:
    if view not in VIEWS:
        raise LeafcamError(f"There is no view '{view}'", f"Use one of {', '.join(VIEWS)}")
    return VIEWS[view]
