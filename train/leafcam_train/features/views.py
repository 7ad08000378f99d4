"""The views of one training photo, the same at every run."""

from collections.abc import Callable
from typing import TypeVar

from PIL import Image

from leafcam.base.errors import LeafcamError, PhotoError
from leafcam.imaging.photos import load_photo
from leafcam_train.data.dataset import LabelledPhoto

View = TypeVar("View")


def photo_views(
    photo: LabelledPhoto, size: int, count: int, maker: Callable[[Image.Image, int, int, int], View]
) -> View:
    """`maker` takes the picture, the size, the count and a seed."""
    try:
        return maker(load_photo(photo.path), size, count, int(photo.digest[:16], 16))
    except PhotoError as error:
        raise LeafcamError(f"{photo.path}: {error.cause}", error.remedy) from None
