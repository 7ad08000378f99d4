"""A record's changes, and the rows that sum them up."""

import itertools
import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from leafcam.base.labels import plain_spelling
from leafcam.base.moment import Moment
from leafcam.base.place import Place
from leafcam.inference.answer import Answer
from leafcam.journal.changes import Change, surviving
from leafcam.journal.database import Database
from leafcam.journal.record import Conflict, Record, Version
from leafcam.journal.resolution import resolve


def history_of(database: Database, record_id: str) -> list[Change]:
    return [Change(body) for (body,) in database.run("SELECT body FROM changes WHERE record = ?", record_id)]


def absorb(database: Database, changes: Sequence[Change]) -> Record | None:
    """Add changes to one record, inside a transaction. Return what it has become; None if it is erased."""
    record_id = changes[0].record
    before = {change.id: change for change in history_of(database, record_id)}
    after = {change.id: change for change in surviving([*before.values(), *changes])}
    for gone in before.keys() - after.keys():
        database.run("DELETE FROM changes WHERE record = ? AND id = ?", record_id, gone)
    for new in after.keys() - before.keys():
        database.run("INSERT INTO changes VALUES (?, ?, ?)", record_id, new, after[new].body)
    record = resolve(list(after.values()))
    earlier = [
        photo
        for (photos,) in database.run("SELECT photos FROM records WHERE id = ?", record_id)
        for photo in json.loads(photos)
    ]
    for photo in set(earlier) - set(record.photos if record else ()):
        database.run("DELETE FROM photos WHERE path = ? AND record = ?", photo, record_id)
        database.run("DELETE FROM shots WHERE photo = ?", photo)
    if record and earlier[:1] != list(record.photos[:1]):
        database.run("DELETE FROM thumbnails WHERE id = ?", record_id)
    if record is None:
        database.run("DELETE FROM records WHERE id = ?", record_id)
        return None
    for photo in record.photos:
        database.run("INSERT OR IGNORE INTO photos VALUES (?, ?)", photo, record_id)
    row = _row(record) | {"revision": len(after)}
    if known := database.run("SELECT number FROM records WHERE id = ?", record_id):
        database.run(f"UPDATE records SET {' = ?, '.join(row)} = ? WHERE number = ?", *row.values(), known[0][0])
    else:
        database.run(f"INSERT INTO records ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", *row.values())
    return replace(record, number=(known or database.run("SELECT last_insert_rowid()"))[0][0])


def photos_in(changes: Sequence[Change]) -> set[str]:
    """The photos that a record with these changes has now."""
    lists = [change.edits["photos"]["photos"] for change in changes if "photos" in change.edits]
    record = resolve(changes) if len(lists) > 1 else None
    return set(record.photos if record else itertools.chain(*lists))


def _row(record: Record) -> dict[str, Any]:
    place = vars(record.place).values() if record.place else (None,) * 4
    return {
        "id": record.id,
        "deleted": record.deleted,
        "review": record.review,
        "status": record.answer.status,
        "words": plain_spelling(
            " ".join(
                [*record.label, record.taxon or "", record.observer, record.plot, record.note, record.moment.time[:16]]
            )
        ),
        "time": record.moment.time,
        "time_source": record.moment.source,
        **dict(zip(("latitude", "longitude", "accuracy", "place_source"), place, strict=True)),
        "model": record.answer.model,
        "answer": json.dumps(record.answer.stored()),
        "photos": json.dumps(record.photos),
        "verdict": None if record.verdict is None else json.dumps(record.verdict),
        "note": record.note,
        "origin": record.origin,
        "serial": record.serial,
        "unit": record.unit,
        "observer": record.observer,
        "plot": record.plot,
        "uploaded": record.uploaded,
        "label": json.dumps(record.label),
        "health": record.answer.health if record.label[:1] == record.answer.label[:1] else None,
        "taxon": record.taxon,
        "teaches": record.teaches,
        "conflicts": json.dumps([asdict(conflict) for conflict in record.conflicts]),
    }


def record_of(row: sqlite3.Row | Mapping[str, Any]) -> Record:
    return Record(
        id=row["id"],
        moment=Moment(row["time"], row["time_source"]),
        place=row["place_source"] and Place(row["latitude"], row["longitude"], row["accuracy"], row["place_source"]),
        answer=Answer.from_dict(json.loads(row["answer"])),
        photos=tuple(json.loads(row["photos"])),
        verdict=row["verdict"] and tuple(json.loads(row["verdict"])),
        note=row["note"],
        deleted=bool(row["deleted"]),
        number=row["number"],
        taxon=row["taxon"],
        teaches=row["teaches"],
        origin=row["origin"],
        serial=row["serial"],
        unit=row["unit"],
        observer=row["observer"],
        plot=row["plot"],
        uploaded=None if row["uploaded"] is None else bool(row["uploaded"]),
        conflicts=tuple(
            Conflict(each["field"], tuple(Version(**version) for version in each["versions"]))
            for each in json.loads(row["conflicts"])
        ),
    )
