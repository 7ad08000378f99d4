"""Find the photos in folders."""

import os
from collections.abc import Iterator
from pathlib import Path

from leafcam.base.errors import LeafcamError

GROUPS_FILE = "groups.csv"
OTHERS_FOLDER = "_others"  # beside the plants' folders, it holds plants that the model should refuse
UNSURE_FOLDER = "_unsure"  # where sorting puts what got no name; nothing is learned from it
CLUTTER = frozenset({"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "icon\r", GROUPS_FILE})
SIDECARS = (".xmp", ".aae")


def files_under(folder: str, _above: frozenset[Path] = frozenset()) -> Iterator[str]:
    """Every file that may be a photo, in name order. Extensions can be wrong, so only clutter is left out."""
    real = Path(folder).resolve()
    if real in _above:  # a link to a folder that holds it
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise LeafcamError(f"Cannot list {folder} ({error.strerror})", "Check the path and its permissions") from None
    for entry in entries:
        name = entry.name.lower()
        if name.startswith(".") or name in CLUTTER or name.endswith(SIDECARS):
            continue
        if entry.is_dir():
            yield from files_under(entry.path, _above | {real})
        elif entry.is_file() or entry.is_symlink():
            yield entry.path


def expand(paths: list[str]) -> Iterator[str]:
    for path in paths:
        if Path(path).is_dir():
            yield from files_under(path)
        else:
            yield path
