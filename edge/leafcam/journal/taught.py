"""What was taught: records that are marked to teach, which backups and merges carry as they do any record."""

import json
from collections import defaultdict
from collections.abc import Sequence

from leafcam.base.labels import Label, plain_spelling, respelt, spellings_of
from leafcam.journal.record import Record
from leafcam.journal.store import Journal
from leafcam.journal.tables import record_of
from leafcam.model import Model

NEW, KNOWN = "new", "known"


def teaching_records(journal: Journal) -> dict[Label, list[Record]]:
    by_label = defaultdict(list)
    for record in map(
        record_of,
        journal.database.run("SELECT * FROM records WHERE teaches IS NOT NULL AND NOT deleted ORDER BY number"),
    ):
        by_label[record.label].append(record)
    return dict(by_label)


def teaching_state(journal: Journal) -> list[tuple[object, ...]]:
    """It changes whenever what is taught does."""
    return list(
        map(
            tuple,
            journal.database.run(
                "SELECT verdict, teaches, photos FROM records WHERE teaches IS NOT NULL AND NOT deleted"
            ),
        )
    )


def taught_records(journal: Journal, model: Model) -> dict[Label, list[Record]]:
    """Spelt as the model spells them, and without the names that give way to it."""
    spellings = spellings_of(model.labels)
    taught: dict[Label, list[Record]] = defaultdict(list)
    for label, records in teaching_records(journal).items():
        if not gives_way(records, model):
            taught[respelt(label, spellings)] += records
    return dict(taught)


def gives_way(records: Sequence[Record], model: Model) -> bool:
    """Whether the name was new when it was taught, and this model has been trained on it."""
    return all(record.teaches == NEW for record in records) and is_trained(records[0].label, model)


def is_trained(label: Label, model: Model) -> bool:
    return tuple(map(plain_spelling, label)) in spellings_of(model.trained_labels)


def records_named(journal: Journal, label: Label, most: int) -> list[Record]:
    """Those that teach first, and then the newest."""
    query = "SELECT * FROM records WHERE verdict = ? AND NOT deleted ORDER BY teaches IS NULL, number DESC LIMIT ?"
    return sorted(
        map(record_of, journal.database.run(query, json.dumps(label), most)), key=lambda record: record.number
    )
