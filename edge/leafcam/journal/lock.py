"""One writer to a journal."""

import sqlite3
from pathlib import Path

from leafcam.base.atomic import require_writable
from leafcam.base.errors import LeafcamError
from leafcam.journal.database import StorageError

LOCK = "journal.lock"


def lock_journal(folder: Path) -> sqlite3.Connection:
    """Held until it is closed or its process dies. The file itself stays empty, and means nothing."""
    require_writable(folder / LOCK)
    lock = sqlite3.connect(folder / LOCK, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        lock.executescript("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:
        lock.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise StorageError(f"{folder / LOCK} cannot be used ({error})", "Check the folder's permissions") from None
        raise LeafcamError(
            f"Another leafcam is already using the journal in {folder}", "Stop that one first, or use another folder"
        ) from None
    return lock
