"""Read a photo, however it was saved, as an upright sRGB image of working size."""

import io
import os
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from leafcam.base.errors import PhotoError
from leafcam.imaging.colour import to_srgb
from leafcam.imaging.decoding import decode

Photo = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

# Large photos shrink by a whole factor to no less than this, which leaves room to crop to a small leaf.
WORKING_SIDE = 640
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def load_photo(photo: Photo) -> Image.Image:
    if isinstance(photo, np.ndarray):
        return _standardised(_from_array(photo))
    try:
        if isinstance(photo, Image.Image):
            return _standardised(photo)
        if isinstance(photo, bytes):
            return _standardised(decode(io.BytesIO(photo), WORKING_SIDE))
        with Path(photo).open("rb") as file:
            return _standardised(decode(file, WORKING_SIDE))
    except PhotoError:
        raise
    except FileNotFoundError:
        raise PhotoError("There is no such file", "Check the path") from None
    except IsADirectoryError:
        raise PhotoError("This is a folder", "Give the photos in it one by one") from None
    except PermissionError:
        raise PhotoError("You have no permission to read the file", "Check its permissions") from None
    except Exception as error:  # Decoders raise errors of many types on damaged data.
        detail = " ".join(str(error).split()) or type(error).__name__
        raise PhotoError(f"The photo is damaged or cut short ({detail})", "Copy it again") from error


def to_jpeg(image: Image.Image, longest_side: int | None = None, quality: int = 80) -> bytes:
    if longest_side and max(image.size) > longest_side:
        image = image.copy()
        image.thumbnail((longest_side, longest_side))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def _from_array(array: NDArray[Any]) -> Image.Image:
    channels_fit = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if array.dtype not in (np.uint8, np.uint16) or not channels_fit or not array.size:
        raise PhotoError(
            f"An array of {array.dtype} with shape {array.shape} is not a photo",
            "Pass uint8 or uint16 values, shaped (height, width) or (height, width, 3 or 4), in RGB order",
        )
    return Image.fromarray((array >> 8).astype(np.uint8) if array.dtype == np.uint16 else array)


def _standardised(source: Image.Image) -> Image.Image:
    source.load()
    turn = _turn(source)
    image = _eight_bit(source)
    factor = min(image.size) // WORKING_SIDE
    if factor > 1:
        image = image.reduce(factor)
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    image = to_srgb(image, source)
    image.info = {}
    return image if turn is None else image.transpose(turn)


def _turn(image: Image.Image) -> Image.Transpose | None:
    if image.format == "TIFF":  # Pillow turns these upright as it loads them.
        return None
    try:
        return UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, struct.error):  # Broken metadata is no reason to lose the picture.
        return None


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        return Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    if image.mode == "F":
        return Image.fromarray((np.asarray(image).clip(0, 1) * 255).astype(np.uint8))
    if image.mode in ("LA", "PA") or "transparency" in image.info:
        return image.convert("RGBA")
    return image if image.mode in ("RGB", "RGBA", "CMYK", "L") else image.convert("RGB")
