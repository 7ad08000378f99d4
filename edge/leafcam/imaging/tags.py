"""A photo's metadata. Tags are whatever the last editor left, so any of them may be of no use."""

import contextlib
import struct
from collections.abc import Mapping
from typing import Any, NamedTuple

from PIL import Image
from PIL.ExifTags import IFD

UNUSABLE = (
    ArithmeticError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
    struct.error,
)


class Tags(NamedTuple):
    main: Mapping[int, Any]
    exif: Mapping[int, Any]
    gps: Mapping[int, Any]
    interop: Mapping[int, Any]


def tags_of(image: Image.Image) -> Tags:
    def directory(which: IFD | None) -> Mapping[int, Any]:
        with contextlib.suppress(*UNUSABLE):
            return dict(image.getexif() if which is None else image.getexif().get_ifd(which))
        return {}

    return Tags(*map(directory, (None, IFD.Exif, IFD.GPSInfo, IFD.Interop)))


def text_of(value: object) -> str:
    """Up to the first NUL: cameras pad with those, and with whatever was in their memory."""
    text = value.decode("latin-1") if isinstance(value, bytes) else "" if value is None else str(value)
    return text.partition("\0")[0].strip()
