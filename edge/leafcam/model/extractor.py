"""Features from a photo: what a network, or anything in its place, must offer."""

from typing import NamedTuple, Protocol, runtime_checkable

from PIL import Image

from leafcam.base.arrays import Floats, Pixels
from leafcam.imaging.framing import Box


class Cells(NamedTuple):
    """A grid over the view. Its average, weighted by `attention` if given, is the tail of the features."""

    values: Floats
    attention: Floats | None


class Extractor(Protocol):
    @property
    def size(self) -> int: ...

    def view(self, image: Image.Image, box: Box, size: int) -> Pixels:
        """What `features` takes. Extractors that share this function and a size share the work."""

    def features(self, view: Pixels) -> Floats:
        """All zeros where the view holds nothing to describe."""


@runtime_checkable
class HasCells(Extractor, Protocol):
    """Its heat map shows what each part of the view adds to the answer."""

    def cells(self, view: Pixels) -> Cells: ...


@runtime_checkable
class HasRegion(Extractor, Protocol):
    """It describes one region as a whole, so its heat map shows that region."""

    def region(self, image: Image.Image) -> Floats:
        """A grid over the whole photo, from 0 outside the region to 1 inside."""
