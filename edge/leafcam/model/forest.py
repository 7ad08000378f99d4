"""A forest as m2cgen wrote it: one Python function for each tree, returning the row of its leaf."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np

from leafcam.base.arrays import Floats
from leafcam.base.errors import ModelError
from leafcam.model.voter import FeaturesOf, Parts, Voter

MAX_TREE_CHARACTERS = 1_000_000
# Bundles get passed around. Nothing runs unless every character of it fits this grammar.
# No possessive quantifiers: Bookworm's Python 3.11.2 gets them wrong.
TREE = re.compile(
    r"""
    def\ tree\(input\):\n
    (?:
        \ +return\ \d{1,9}\.0\n
      | (?:\ +(?:if\ input\[\d{1,6}\]\ <=\ -?\d{1,40}\.\d{1,70}:|else:|var0\ =\ \d{1,9}\.0)\n)+
        \ +return\ var0\n
    )
    """,
    re.ASCII | re.VERBOSE,
)
REMEDY = "Do not use this bundle; get it again from someone you trust, or convert the model again"


class TranspiledForest(Voter):
    """`shares` has a row for each leaf: its class shares, times its tree's weight."""

    MARK = "forest.py"

    def __init__(self, source: str, shares: Floats) -> None:
        self.source = source
        self.shares = shares
        if not all(len(tree) <= MAX_TREE_CHARACTERS and TREE.fullmatch(tree) for tree in self.tree_sources):
            raise ModelError("The bundle's forest holds code other than decision trees", REMEDY)

    def votes(self, point: Floats, consult: FeaturesOf | None = None) -> Floats:
        # scikit-learn compares float32 inputs with float64 thresholds.
        inputs = point.astype(np.float32).tolist()
        try:
            leaves = np.array([tree(inputs) for tree in self._trees], np.intp)
            votes: Floats = self.shares[leaves].sum(axis=0, dtype=np.float64)
        except (SyntaxError, RecursionError, IndexError, NameError, TypeError) as error:
            raise ModelError(f"The bundle's forest is damaged ({error})", REMEDY) from None
        return votes

    def stored(self) -> Parts:
        return {self.MARK: self.source.encode(), "shares": self.shares}

    @classmethod
    def restored(cls, parts: Parts, classes: int, inputs: int) -> Self:
        if parts["shares"].shape[1:] != (classes,):
            raise ValueError("a forest does not fit its labels")
        return cls(parts[cls.MARK].decode(), parts["shares"])

    @cached_property
    def _trees(self) -> list[Callable[[list[float]], float]]:
        # Compiling a whole forest at once takes some fifty times the memory.
        trees = []
        for source in self.tree_sources:
            scope: dict[str, Any] = {"__builtins__": {}}
            exec(source, scope)
            trees.append(scope["tree"])
        return trees

    @property
    def tree_sources(self) -> Iterator[str]:
        """One at a time, since a second copy of a large forest's text would raise the peak memory."""
        start = 0
        while (end := self.source.find("\n\n", start)) >= 0:
            yield self.source[start : end + 1]
            start = end + 2
        yield self.source[start:]
