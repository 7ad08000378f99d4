"""The place and time that a photo carries."""

import contextlib
import io
import struct
from datetime import datetime, timezone
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from leafcam.base.place import Place, checked_place
from leafcam.imaging.photos import readable_formats

# Tags are whatever the last editor left; any of these means only that one is of no use.
UNUSABLE = (ArithmeticError, LookupError, OSError, SyntaxError, TypeError, ValueError, struct.error)


def exif_place(photo: bytes) -> Place | None:
    with contextlib.suppress(*UNUSABLE):
        tags = _tags(photo, IFD.GPSInfo)
        if tags.get(GPS.GPSStatus) != "V":  # V for void
            latitude = _degrees(tags[GPS.GPSLatitude]) * {"N": 1, "S": -1}[tags[GPS.GPSLatitudeRef]]
            longitude = _degrees(tags[GPS.GPSLongitude]) * {"E": 1, "W": -1}[tags[GPS.GPSLongitudeRef]]
            return checked_place(latitude, longitude, float(tags.get(GPS.GPSHPositioningError, 0)), "exif")
    return None


def exif_time(photo: bytes, zone: timezone | None) -> datetime | None:
    """In the photo's own zone, else in `zone`; with neither, the time has no zone."""
    with contextlib.suppress(*UNUSABLE):
        tags = _tags(photo, IFD.Exif)
        taken = datetime.strptime(tags[Base.DateTimeOriginal], "%Y:%m:%d %H:%M:%S").replace(tzinfo=zone)
        with contextlib.suppress(*UNUSABLE):
            taken = taken.replace(tzinfo=datetime.strptime(tags[Base.OffsetTimeOriginal], "%z").tzinfo)
        return taken
    return None


def _tags(photo: bytes, directory: IFD) -> dict[int, Any]:
    return Image.open(io.BytesIO(photo), formats=readable_formats()).getexif().get_ifd(directory)


def _degrees(parts: Any) -> float:
    degrees, minutes, seconds = map(float, parts)
    return degrees + minutes / 60 + seconds / 3600
