"""A boot partition, either mounted as a folder or inside a card image."""

import lzma
import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

from FATtools import Volume
from FATtools.FAT import Dirtable, FATDirentry

from leafcam.base.atomic import replacing
from leafcam.base.errors import LeafcamError

BLOCK = 2**20
FREE_COUNT_OFFSET = 488
DOWNLOAD_AGAIN = "Give a Raspberry Pi OS image, or download it again"

# FATtools 1.1.23 looks at a long name's first slot, and so takes every such file for the volume's label.
FATDirentry.IsLabel = lambda entry: bool(entry.chDOSPerms & 0x08)


class Partition(Protocol):
    """Paths are relative, with forward slashes."""

    def files(self, folder: str) -> dict[str, int]:
        """The name and size of each file in a folder, which need not exist."""

    def read(self, path: str) -> bytes | None: ...

    def write(self, path: str, content: bytes) -> None: ...

    def remove(self, path: str) -> None: ...

    def free_bytes(self) -> int: ...


class FolderPartition:
    def __init__(self, root: Path) -> None:
        self._root = root

    def files(self, folder: str) -> dict[str, int]:
        return {path.name: path.stat().st_size for path in (self._root / folder).glob("*") if path.is_file()}

    def read(self, path: str) -> bytes | None:
        return (self._root / path).read_bytes() if (self._root / path).is_file() else None

    def write(self, path: str, content: bytes) -> None:
        with replacing(self._root / path) as scratch:
            scratch.write_bytes(content)

    def remove(self, path: str) -> None:
        (self._root / path).unlink(missing_ok=True)

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._root).free


class ImagePartition:
    def __init__(self, root: Dirtable) -> None:
        self._root = root

    def files(self, folder: str) -> dict[str, int]:
        table = self._table(folder)
        entries = table.iterator() if table else ()
        return {each.Name(): each.dwFileSize for each in entries if not (each.IsDir() or each.IsLabel())}

    def read(self, path: str) -> bytes | None:
        folder, _, name = path.rpartition("/")
        if name.lower() not in map(str.lower, self.files(folder)):
            return None
        file = self._table(folder).open(name)
        content = bytes(file.read())
        file.close()
        return content

    def write(self, path: str, content: bytes) -> None:
        folder, _, name = path.rpartition("/")
        file = self._table(folder, create=True).create(name)
        file.write(content)
        file.close()

    def remove(self, path: str) -> None:
        folder, _, name = path.rpartition("/")
        self._table(folder).erase(name)

    def free_bytes(self) -> int:
        return int(self._root.getdiskspace()[1])

    def _table(self, folder: str, create: bool = False) -> Any:
        table = self._root
        for name in filter(None, folder.split("/")):
            table = table and (table.opendir(name) or (table.mkdir(name) if create else None))
        return table


@contextmanager
def opened_image(image: Path, name: Path, mode: str = "rb") -> Iterator[ImagePartition]:
    """The first partition of an image file. Errors call it `name`."""
    no_partition = LeafcamError(f"{name} does not start with a FAT boot partition", DOWNLOAD_AGAIN)
    if image.stat().st_size < BLOCK:
        raise no_partition
    with closing(Volume.vopen(str(image), mode, "disk")) as disk:
        root = Volume.vopen(disk, mode, "volume")
        if not isinstance(root, Dirtable):
            raise no_partition
        if any(each.offset() + each.size() > disk.size for each in _partitions(root)):
            raise LeafcamError(f"{name} is cut short", DOWNLOAD_AGAIN)
        with closing(root):
            yield ImagePartition(root)
            if mode != "rb" and root.fat.bits == 32:
                # FATtools leaves the count of free clusters as it was, and fsck would call that damage.
                root.boot.stream.seek(root.boot.wFSISector * root.boot.wBytesPerSector + FREE_COUNT_OFFSET)
                root.boot.stream.write(root.fat.free_clusters.to_bytes(4, "little"))


def copy_image(source: Path, target: Path) -> None:
    """Unpack or copy an image. Only its owner may read the copy, which will hold the card's keys."""
    target.touch(0o600)
    opener: Any = lzma.open if source.suffix.lower() == ".xz" else open
    try:
        with opener(source, "rb") as original, target.open("wb") as copy:
            while block := original.read(BLOCK):
                if block == bytes(BLOCK):  # Much of an image is empty, and need take no space.
                    copy.seek(BLOCK, os.SEEK_CUR)
                else:
                    copy.write(block)
            copy.truncate()
    except (lzma.LZMAError, EOFError) as error:
        raise LeafcamError(f"{source} is damaged or cut short ({error})", DOWNLOAD_AGAIN) from None


def _partitions(root: Dirtable) -> list[Any]:
    table = root.boot.stream.mbr
    return list(table.partitions[:2]) if table else []
