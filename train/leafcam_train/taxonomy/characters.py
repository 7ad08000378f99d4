"""Read a botanist's character matrix, with the species down its side or across its top."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from leafcam.base.arrays import Floats
from leafcam.base.errors import LeafcamError
from leafcam.base.labels import plain_spelling
from leafcam.base.tables import read_grid
from leafcam.base.terminal import warn
from leafcam_train.taxonomy.trees import Species

SPECIES_CORNERS = {"species", "taxon", "taxa", "name", "scientific name", "plant", "specimen", "otu"}
CHARACTER_CORNERS = {"character", "characters", "feature", "features", "trait", "traits"}
NUMBERINGS = {"#", "no", "no.", "id"}
ASIDES = {"total", "totals", "sum", "mean", "average", "note", "notes", "remark", "remarks", "comment", "comments"}
UNKNOWN = {"", "?", "-", "\N{EN DASH}", "na", "n/a", "nan", "#n/a"}
NUMBER = re.compile(r"[-+]?([0-9]{1,15}([.,][0-9]*)?|[.,][0-9]+)(e[-+]?[0-9]{1,2})?")
THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def read_characters(table: Path, photographed: Collection[str] = ()) -> Species:
    grid, delimiter = read_grid(table)
    grid = _matrix_alone(table, grid)
    if not _species_are_rows(
        table, grid, {plain_spelling(part) for name in photographed for part in name.split(" / ")}
    ):
        grid = [list(column) for column in zip(*grid, strict=True)]
    (_, *characters), *rows = grid
    names = [" ".join(row[0].split()) for row in rows]
    for what, headings in (("species", names), ("character", characters)):
        if not all(headings):
            raise LeafcamError(f"{table} has values for a {what} with no name", "Name it, or delete its cells")
    for name, count in Counter(map(plain_spelling, names)).most_common(1):
        if count > 1:
            raise LeafcamError(f"{table} lists '{name}' {count} times", "Keep one entry for each species")
    columns = [
        _coded(f"{table}, character '{character}'", [_state(row[at]) for row in rows], names, delimiter)
        for at, character in enumerate(characters, 1)
    ]
    points = np.concatenate(columns, axis=1)
    if not points.shape[1]:
        raise LeafcamError(f"{table} holds no values", "Give each species' state of each character")
    return Species(names, points)


def _matrix_alone(table: Path, grid: list[list[str]]) -> list[list[str]]:
    """With its column of names first, and without row numbers, totals or remarks."""
    top = [plain_spelling(cell) for cell in grid[0]]
    corners = (
        at for names in (SPECIES_CORNERS, CHARACTER_CORNERS, NUMBERINGS) for at in range(len(top)) if top[at] in names
    )
    first = 0 if top[0] in SPECIES_CORNERS | CHARACTER_CORNERS else next(corners, 0)
    columns = [at for at in range(len(top)) if at != first and top[at] not in ASIDES | NUMBERINGS]
    rows = [row for row in grid if row is grid[0] or plain_spelling(row[first]) not in ASIDES]
    left_out = [cell for at, cell in enumerate(grid[0]) if at not in (first, *columns)]
    if left_out := left_out + [row[first] for row in grid if row not in rows]:
        warn(f"{table}: left out, as neither species nor characters: {', '.join(left_out)}")
    if not columns or len(rows) < 2:
        raise LeafcamError(f"{table} holds no values", "Give each species' state of each character")
    return [[row[at] for at in (first, *columns)] for row in rows]


def _state(cell: str) -> str:
    return plain_spelling(unicodedata.normalize("NFKC", cell)).replace("\N{MINUS SIGN}", "-").removesuffix(".")


def _species_are_rows(table: Path, grid: list[list[str]], photographed: set[str]) -> bool:
    corner = plain_spelling(grid[0][0])
    side, top = ([plain_spelling(cell) for cell in cells] for cells in ([row[0] for row in grid[1:]], grid[0][1:]))
    for down, across in (
        (bool(photographed & set(side)), bool(photographed & set(top))),
        (
            corner in SPECIES_CORNERS and not all(map(str.isdigit, side)),
            corner in CHARACTER_CORNERS and not all(map(str.isdigit, top)),
        ),
        (all(map(NUMBER.fullmatch, top)), all(map(NUMBER.fullmatch, side))),
        (corner in SPECIES_CORNERS, corner in CHARACTER_CORNERS),
    ):
        if down != across:
            return down
    raise LeafcamError(
        f"Cannot tell whether the species run down or across {table}",
        "Head its first column 'species' or 'character', whichever that column holds",
    )


def _coded(where: str, cells: Sequence[str], names: Sequence[str], delimiter: str) -> Floats:
    """Numbers as they are. Words get a column for each state, so that any two states are 1 apart."""
    known = np.array([cell not in UNKNOWN for cell in cells])
    states = sorted({cell for cell in cells if cell not in UNKNOWN})
    numbers = [cell for cell in states if NUMBER.fullmatch(cell)]
    for name, cell in zip(names, cells, strict=True):
        if cell in states and cell not in numbers and (numbers or cell[0] in "#="):
            raise LeafcamError(f"{where}: {name} has '{cell}'", "Give one number, or one word, for every species; or ?")
        if cell in numbers and _is_ambiguous(cell, numbers, delimiter):
            raise LeafcamError(f"{where}: '{cell}' for {name} can be read in two ways", "Write numbers as 1234.5")
    if numbers:
        return np.array([[float(cell.replace(",", ".")) if cell in numbers else np.nan] for cell in cells])
    coded = np.array([[cell == state for state in states] for cell in cells], float) / np.sqrt(2)
    return np.where(known[:, None], coded, np.nan)


def _is_ambiguous(cell: str, numbers: Sequence[str], delimiter: str) -> bool:
    """A comma may mark decimals, thousands or two states; in a table of decimal commas, a point marks thousands."""
    if "," in cell:
        return delimiter == "," or (delimiter != ";" and bool(THOUSANDS.fullmatch(cell)))
    return bool(THOUSANDS.fullmatch(cell)) and (delimiter == ";" or any("," in each for each in numbers))
