"""Find the file that a table's row means."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from leafcam.base.errors import LeafcamError
from leafcam.base.labels import plain_spelling


class NamedFiles:
    """A row may give less of the path than we know, or more, and may leave the extension out."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for file in files:
            self._by_stem[plain_spelling(file.stem)].append(file)

    def find(self, name: str, where: str) -> Path | None:
        parts = _parts(name) or ("",)
        named = [file for file in self._by_stem.get(Path(parts[-1]).stem, ()) if _parts(file.name) == parts[-1:]]
        folders = {file: _parts(file.parent.as_posix()) for file in named or self._by_stem.get(parts[-1], [])}
        within = [file for file, own in folders.items() if _ends_with(parts[:-1], own)]
        longest = max((len(folders[file]) for file in within), default=0)
        matches = [file for file in within if len(folders[file]) == longest]
        matches = matches or [file for file, own in folders.items() if _ends_with(own, parts[:-1])]
        if len(matches) > 1:
            raise LeafcamError(f"{where}: '{name}' could be {matches[0]} or {matches[1]}", "Write more of its path")
        return matches[0] if matches else None


def _ends_with(whole: tuple[str, ...], end: tuple[str, ...]) -> bool:
    return not end or whole[-len(end) :] == end


def _parts(path: str) -> tuple[str, ...]:
    return tuple(plain_spelling(part) for part in path.replace("\\", "/").split("/") if part not in ("", "."))
