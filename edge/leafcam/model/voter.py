"""Votes from features: what a forest, or anything in its place, must offer."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Protocol, Self

from leafcam.base.arrays import Floats

FeaturesOf = Callable[[str], Floats]  # one photo's features, by the extractor's name
Parts = Mapping[str, Any]  # arrays; a voter's MARK may instead be bytes


class Voter(Protocol):
    MARK: ClassVar[str]  # the stored part by which this kind is known
    CONSULTS: ClassVar[tuple[str, ...]] = ()  # extractors that it may ask for, beyond its stage's own

    def votes(self, point: Floats, consult: FeaturesOf | None = None) -> Floats:
        """Each class's share of the vote. Without `consult`, it judges by the point alone."""

    def stored(self) -> Parts: ...

    @classmethod
    def restored(cls, parts: Parts, classes: int, inputs: int) -> Self:
        """Raise ValueError unless the parts fit that many classes and inputs."""
