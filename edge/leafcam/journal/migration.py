"""Bring a journal to today's format, whole or not at all."""

import uuid
from dataclasses import replace
from importlib.resources import files

from leafcam.base.atomic import sync_folder
from leafcam.base.errors import LeafcamError
from leafcam.base.moment import UNTRUSTED
from leafcam.journal.changes import Stamp, first_changes
from leafcam.journal.database import Database
from leafcam.journal.tables import absorb, record_of

VERSION = 2
BATCH = 500


def require_readable(database: Database) -> None:
    if (version := database.version) > VERSION:
        raise LeafcamError(
            f"{database.path.parent} was written by a newer leafcam (format {version})", "Upgrade leafcam"
        )


def migrate(database: Database) -> None:
    require_readable(database)
    if database.version == VERSION:
        return
    with database.transaction():
        for version in range(database.version + 1, VERSION + 1):
            # executescript would end the transaction.
            for statement in files(__package__).joinpath(f"format-{version}.sql").read_text().split(";"):
                database.run(statement)
            if version == 2:
                _give_histories(database)
        database.run(f"PRAGMA user_version = {VERSION}")
    sync_folder(database.path.resolve().parent.parent)


def unit_name(journal_id: str) -> str:
    return f"unit-{journal_id[:4]}"


def inherited_stamp(first_record_id: str) -> Stamp:
    """For records from before format 2. Copies of one journal migrate alike, and so merge without doubling."""
    journal_id = str(uuid.uuid5(uuid.NAMESPACE_OID, first_record_id))
    return Stamp(journal_id, unit_name(journal_id), "", UNTRUSTED)


def _give_histories(database: Database) -> None:
    first = database.run("SELECT id FROM records ORDER BY number LIMIT 1")
    stamp = inherited_stamp(first[0][0] if first else str(uuid.uuid4()))
    database.run("INSERT INTO facts VALUES ('id', ?), ('unit', ?)", stamp.journal, stamp.unit)
    database.run("INSERT INTO names SELECT ?, label, name, 0 FROM taxa", stamp.journal)
    database.run("DROP TABLE taxa")
    last = 0
    while rows := database.run("SELECT * FROM records WHERE number > ? ORDER BY number LIMIT ?", last, BATCH):
        for record in map(record_of, rows):
            absorb(database, first_changes(replace(record, serial=record.number), stamp))
        last = rows[-1]["number"]
