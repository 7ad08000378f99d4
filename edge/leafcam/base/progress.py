"""Progress bars with time left."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

from leafcam.base.terminal import printable

Item = TypeVar("Item")


def interval() -> float:
    return 0.2 if sys.stderr.isatty() else 30  # A log file should not fill up with bars.


def progress(items: Iterable[Item], title: str, unit: str = "photo", total: int | None = None) -> Iterator[Item]:
    yield from tqdm(items, printable(title), total, unit=unit, mininterval=interval(), maxinterval=60, smoothing=0.05)
