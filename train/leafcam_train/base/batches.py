"""Rows of features that may be too many for memory, and work on them a batch at a time."""

import copy
import tempfile
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from leafcam.base.arrays import Floats
from leafcam.base.cache_folder import cache_folder

BATCH_ROWS = 4096


class DiskRows:
    """They lie in a nameless file, which even a kill cannot leave behind."""

    def __init__(self, batches: Iterable[Floats]) -> None:
        # The system's folder for temporary files is often in memory.
        cache_folder().mkdir(parents=True, exist_ok=True)
        self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115  It is closed with this object.
        count = 0
        for batch in batches:
            self._file.write(np.ascontiguousarray(batch, np.float32).data)
            count, self._width = count + len(batch), batch.shape[1]
        self.shape = (count, self._width)

    def __len__(self) -> int:
        return self.shape[0]

    def read(self, rows: slice) -> Floats:
        start, stop, _ = rows.indices(len(self))
        batch = np.empty((stop - start, self._width), np.float32)
        self._file.seek(start * self._width * batch.itemsize)
        self._file.readinto(batch.data)
        return batch[:, : self.shape[1]]


Table = Floats | DiskRows


def batches(table: Table) -> Iterator[tuple[slice, Floats]]:
    for start in range(0, max(len(table), 1), BATCH_ROWS):
        rows = slice(start, start + BATCH_ROWS)
        yield rows, table.read(rows) if isinstance(table, DiskRows) else table[rows]


def first_columns(table: Table, count: int) -> Table:
    if not isinstance(table, DiskRows):
        return table[:, :count]
    narrower = copy.copy(table)
    narrower.shape = (len(table), min(count, table.shape[1]))
    return narrower


def in_memory(table: Table, change: Callable[[Floats], Floats] = np.asarray) -> Floats:
    return np.concatenate([change(batch) for _, batch in batches(table)])


def changed(table: Table, change: Callable[[Floats], Floats]) -> Table:
    """The result lies where `table` does."""
    if isinstance(table, DiskRows):
        return DiskRows(change(batch) for _, batch in batches(table))
    return in_memory(table, change)
