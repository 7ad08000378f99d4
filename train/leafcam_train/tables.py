"""Read a table as spreadsheets save it."""

import csv
import io
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from leafcam.errors import LeafcamError
from leafcam.spelling import plain_spelling

SAVE_AS = "Save it as 'CSV UTF-8'"


def read_table(table: Path, columns: Sequence[str], example: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and the wanted cells of each row below the header that has any."""
    try:
        text = table.read_text(encoding="utf-8-sig")
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            header = next((cells for cells in map(_headings, reader) if set(columns) <= set(cells)), None)
            if header:
                break
        else:
            raise LeafcamError(f"{table} has no header naming the columns {', '.join(columns)}", example)
        for row in reader:
            if any(cell.strip() for cell in row[len(header) :]):
                raise LeafcamError(
                    f"{table}, line {reader.line_num}: more cells than the header has",
                    f"Put quotes around names that hold '{delimiter}'",
                )
            row = [*row, *[""] * len(header)][: len(header)]
            wanted = [row[header.index(column)].strip() for column in columns]
            if any("\n" in cell for cell in wanted):
                raise LeafcamError(f"{table}, line {reader.line_num}: a cell spans lines", "Look for an unclosed quote")
            if any(unicodedata.category(c) == "Cc" for c in "".join(wanted).replace("\t", "")):
                raise LeafcamError(
                    f"{table}, line {reader.line_num}: a cell holds a control character", "Type it again"
                )
            if any(wanted) and _headings(row) != header:
                yield reader.line_num, wanted
    except UnicodeDecodeError:
        raise LeafcamError(f"{table} is not UTF-8 text", SAVE_AS) from None
    except csv.Error as error:
        raise LeafcamError(f"{table} is not a CSV table ({error})", SAVE_AS) from None


def _headings(row: Sequence[str]) -> list[str]:
    return [plain_spelling(cell).replace(" ", "_") for cell in row]
