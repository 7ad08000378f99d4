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
INDENT = re.compile(" *")
LEVELS_AT_ONCE = 5
MIN_LINES_SET_ASIDE = 12
REMEDY = "Do not use this bundle; get it again from someone you trust, or convert the model again"


class _Branch:
    """Lines of a tree. Compiling is most of a start, so each part is compiled when a photo first reaches it."""

    def __init__(self, source: str, start: int, end: int) -> None:
        self._place = source, start, end
        self.run: Callable[[list[float]], float] = self._compile_and_run

    def _compile_and_run(self, inputs: list[float]) -> float:
        self.compile()
        return self.run(inputs)

    def compile(self) -> list["_Branch"]:
        """Return the parts below that are left for later."""
        source, start, end = self._place
        depth = INDENT.match(source, start).end() - start  # type: ignore[union-attr]
        deeper = re.compile(
            rf"^( {{{depth + LEVELS_AT_ONCE}}})if .*\n(?:\1.*\n){{{MIN_LINES_SET_ASIDE},}}", re.MULTILINE
        )
        lines = ["def tree(input):\n"]
        branches: list[_Branch] = []
        for part in deeper.finditer(source, start, end):
            lines.append(f"{source[start : part.start()]}{part[1]}var0 = branches[{len(branches)}].run(input)\n")
            branches.append(_Branch(source, *part.span()))
            start = part.end()
        scope: dict[str, Any] = {"__builtins__": {}, "branches": branches}
        exec("".join([*lines, source[start:end], " " * depth, "return var0\n"]), scope)
        self.run = scope["tree"]
        return branches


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
            leaves = np.array([tree.run(inputs) for tree in self._trees], np.intp)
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

    def compile_whole(self) -> None:
        pending = list(self._trees)
        while pending:
            pending += pending.pop().compile()

    @cached_property
    def _trees(self) -> list["_Branch"]:
        return [_Branch(self.source, self.source.index("\n", start) + 1, end) for start, end in self._spans()]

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
