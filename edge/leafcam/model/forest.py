"""A forest as m2cgen wrote it: one Python function for each tree, returning the row of its leaf.

Its lines are followed one by one, as photos reach them. To compile them would take most of a start.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np

from leafcam.base.arrays import Floats
from leafcam.base.errors import ModelError
from leafcam.model.voter import FeaturesOf, Parts, Voter

MAX_TREE_CHARACTERS = 1_000_000
# Bundles get passed around. Every character must fit this grammar, so it is as safe for other programs to import.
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
TEST = re.compile(r"( +)if input\[(\d+)\] <= (.+):\n")
LEAF = re.compile(r" +(?:var0 =|return) (\d+)\.0\n")
LAST_LINE = " return var0\n"
REMEDY = "Do not use this bundle; get it again from someone you trust, or convert the model again"

# The span of its lines until a photo reaches it. Then its row, or [input, threshold, if not above, if above].
Node = tuple[int, int] | int | list[Any]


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
            leaves = [self._leaf(tree, inputs) for tree in self._trees]
            votes: Floats = self.shares[leaves].sum(axis=0, dtype=np.float64)
        except (LookupError, ValueError) as error:
            raise ModelError(f"The bundle's forest is damaged ({error})", REMEDY) from None
        return votes

    def stored(self) -> Parts:
        return {self.MARK: self.source.encode(), "shares": self.shares}

    @classmethod
    def restored(cls, parts: Parts, classes: int, inputs: int) -> Self:
        if parts["shares"].shape[1:] != (classes,):
            raise ValueError("a forest does not fit its labels")
        return cls(parts[cls.MARK].decode(), parts["shares"])

    def read_whole(self) -> None:
        """As it will be after very many photos."""
        pending: list[Any] = list(self._trees)
        while pending:
            if isinstance(node := pending.pop(), list):
                node[2:] = (self._read(*each) if isinstance(each, tuple) else each for each in node[2:])
                pending += node[2:]

    def _leaf(self, node: Any, inputs: list[float]) -> Any:
        while type(node) is list:
            side = 2 if inputs[node[0]] <= node[1] else 3
            below = node[side]
            if type(below) is tuple:
                below = node[side] = self._read(*below)
            node = below
        return node

    def _read(self, start: int, end: int) -> Node:
        if test := TEST.match(self.source, start, end):
            otherwise = f"\n{test[1]}else:\n"
            middle = self.source.index(otherwise, test.end(), end)
            return [int(test[2]), float(test[3]), (test.end(), middle + 1), (middle + len(otherwise), end)]
        if leaf := LEAF.fullmatch(self.source, start, end):
            return int(leaf[1])
        raise ValueError("a branch has no end")

    @cached_property
    def _trees(self) -> list[Node]:
        source = self.source
        return [
            self._read(source.index("\n", start) + 1, end - len(LAST_LINE) * source.endswith(LAST_LINE, start, end))
            for start, end in self._spans()
        ]

    @property
    def tree_sources(self) -> Iterator[str]:
        """One at a time, since a second copy of a large forest's text would raise the peak memory."""
        return (self.source[start:end] for start, end in self._spans())

    def _spans(self) -> Iterator[tuple[int, int]]:
        start = 0
        while (end := self.source.find("\n\n", start)) >= 0:
            yield start, end + 1
            start = end + 2
        yield start, len(self.source)
