"""Identify photos with a bundle."""

import os
from pathlib import Path

from leafcam.bundle import read_bundle
from leafcam.classifier import Classifier
from leafcam.known_answer import check_known_answer
from leafcam.runtime import LiteNetwork


class Identifier(Classifier):
    """A bundle, ready to answer. It uses every core unless `threads` says otherwise."""

    def __init__(self, bundle: str | os.PathLike[str], threads: int | None = None) -> None:
        contents = read_bundle(Path(bundle))
        networks = {
            name: LiteNetwork(name, entry.size, entry.flatbuffer, threads) for name, entry in contents.networks.items()
        }
        super().__init__(contents.model, networks)
        self._known_answer = contents.known_answer

    def self_test(self) -> None:
        """Raise ModelError unless this machine computes what the converter did."""
        check_known_answer(self._known_answer, self.model, self.networks)
