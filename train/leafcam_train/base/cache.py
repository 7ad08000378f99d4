"""Arrays kept between runs, named by the content that they were computed from."""

import contextlib
import uuid
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafcam.base.cache_folder import cache_folder

# Raise this whenever loading, framing, augmenting or a network's output changes.
VERSION = 2


class Cache:
    def __init__(self, topic: str) -> None:
        self.folder = cache_folder() / f"v{VERSION}" / topic

    def get(self, digest: str) -> NDArray[Any] | None:
        # An entry that a power cut left half written is computed again.
        with contextlib.suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(self.folder / f"{digest}.npy"))
        return None

    def put(self, digest: str, array: NDArray[Any]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        scratch = self.folder / f".{uuid.uuid4().hex}.npy"
        np.save(scratch, array)
        scratch.replace(self.folder / f"{digest}.npy")
