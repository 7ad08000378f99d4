"""The place that a photo carries."""

import contextlib
import io
import math
import numbers
from typing import Any

from PIL.ExifTags import GPS

from leafcam.base.errors import PhotoError
from leafcam.base.place import Place, checked_place
from leafcam.imaging.decoding import open_image
from leafcam.imaging.tags import UNUSABLE, tags_of, text_of


def photo_place(photo: bytes) -> Place | None:
    with contextlib.suppress(PhotoError, *UNUSABLE):
        tags = tags_of(open_image(io.BytesIO(photo))).gps
        if text_of(tags.get(GPS.GPSStatus)) != "V":  # V for void
            latitude = _degrees(tags[GPS.GPSLatitude], tags.get(GPS.GPSLatitudeRef), "NS")
            longitude = _degrees(tags[GPS.GPSLongitude], tags.get(GPS.GPSLongitudeRef), "EW")
            error = tags.get(GPS.GPSHPositioningError)
            return checked_place(latitude, longitude, float(error) if isinstance(error, numbers.Real) else None, "exif")
    return None


def _degrees(value: Any, reference: object, sides: str) -> float:
    degrees, *parts = map(float, value if isinstance(value, tuple) else (value,))
    # Receivers that give decimal degrees or minutes write 0/0 for the parts that they do not use.
    minutes, seconds = (0 if math.isnan(part) else abs(part) for part in (*parts, 0, 0)[:2])
    if minutes > 60 or seconds > 60:
        raise ValueError("no such angle")
    side = text_of(reference)[:1].upper()
    if not degrees < 0 and (not side or side not in sides):
        raise ValueError("it may lie on either side")
    return (abs(degrees) + minutes / 60 + seconds / 3600) * (-1 if degrees < 0 or side == sides[1] else 1)
