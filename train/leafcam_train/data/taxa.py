"""Read the names file, which gives labels their scientific names."""

from collections.abc import Collection
from pathlib import Path

from leafcam.base.errors import LeafcamError
from leafcam.base.labels import Label, label_text, plain_spelling, spellings_of
from leafcam.base.scientific_names import PATHOGEN
from leafcam.base.terminal import warn
from leafcam_train.data.tables import read_table

COLUMNS = ("plant", "kind", "scientific_name")
EXAMPLE = "Start it with the line 'plant,kind,scientific_name', then rows such as 'Tomato,,Solanum lycopersicum'"


def read_taxa(table: Path, labels: Collection[Label]) -> dict[Label, str]:
    known = spellings_of(labels)
    given: dict[Label, str] = {}
    for line, (plant, kind, written) in read_table(table, COLUMNS, EXAMPLE):
        name = " ".join(written.split())
        row = (plant, kind) if kind else (plant,)
        label = known.get(tuple(map(plain_spelling, row)))
        if label is None:
            warn(f"{table}, line {line}: no photos are filed under '{label_text(row)}', so the row is left out.")
        elif name and given.setdefault(label, name) != name:
            raise LeafcamError(f"{table}, line {line}: '{label_text(label)}' has two names", "Keep one of the rows")
    if not given:
        raise LeafcamError(f"{table} names none of the labels", EXAMPLE)

    taxa = {}
    for label, name in sorted(given.items()):
        genus = given.get(label[:1], label[0]).split()[0].casefold()
        if len(label) == 1 or (name.split()[0].casefold() == genus and not PATHOGEN.search(name)):
            taxa[label] = name
        else:
            warn(f"{table}: '{name}' is no species of {label[0]}'s genus, so '{label[1]}' is exported as a condition.")
    return taxa
