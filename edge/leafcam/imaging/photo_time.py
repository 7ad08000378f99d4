"""The time at which a photo says that it was taken, if that can be believed."""

import contextlib
import io
import itertools
import math
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, Base

from leafcam.base.errors import PhotoError
from leafcam.base.moment import UNTRUSTED, Moment, lies_ahead
from leafcam.imaging.decoding import open_image
from leafcam.imaging.tags import UNUSABLE, Tags, tags_of, text_of

# Year first, however the parts are parted. A date that starts with its day or its month could be either.
NUMERIC = re.compile(
    r"(?P<year>\d{4})(?P<gap>[-:/. ]?) ?(?P<month>\d\d?)(?P=gap) ?(?P<day>\d\d?)[T:_ ,-]*"
    r"(?P<hour>\d\d?)[-:.]? ?(?P<minute>\d\d?)(?:[-:.]? ?(?P<second>\d\d?)(?:[.,]\d+)?)? *"
    r"(?P<half>[ap]\.?m\.?|\u4e0a\u5348|\u4e0b\u5348)? *(?P<zone>Z|[+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
XMP_TIME = re.compile(r"""(?:exif:DateTimeOriginal|photoshop:DateCreated|xmp:CreateDate)\s*(?:=\s*["']|>)([^"'<]+)""")
TIME_TAGS = ((Base.DateTimeOriginal, Base.OffsetTimeOriginal), (Base.DateTimeDigitized, Base.OffsetTimeDigitized))
FIRST_YEAR = 1995  # of EXIF, and of cameras that write it
ANDROID_DEFAULT = datetime(2002, 12, 8, 12)
# In minutes east of UTC: the zones that are no whole hour.
ODD_ZONES = (-570, -210, -150, 210, 270, 330, 345, 390, 525, 570, 630, 765, 825)
ZONES = [timedelta(minutes=minutes) for minutes in (*range(-720, 841, 60), *ODD_ZONES)]
FIX_AGE = timedelta(minutes=5)  # by which the time of a fix may differ from the shutter's


def photo_time(photo: bytes, now: Moment, own_zone: timezone | None = None) -> datetime | None:
    """It has a zone only where the photo shows one, or where by `own_zone` it was taken within the last day."""
    try:
        image = open_image(io.BytesIO(photo))
    except (PhotoError, *UNUSABLE):
        return None
    tags = tags_of(image)
    taken = next((time for time in _camera_times(tags, image) if time and _believable(time, now)), None)
    fixed = _gps_time(tags.gps)
    if fixed and _believable(fixed, now):
        return _checked_by_gps(taken, fixed) if taken else fixed
    if taken and not taken.tzinfo and own_zone and now.source != UNTRUSTED:
        local = taken.replace(tzinfo=own_zone)
        return local if -FIX_AGE < datetime.fromisoformat(now.time) - local < timedelta(days=1) else taken
    return taken


def _camera_times(tags: Tags, image: Image.Image) -> Iterator[datetime | None]:
    every = {**tags.main, **tags.exif}  # Some writers put a tag in the wrong directory.
    written = [(text_of(every.get(time)), text_of(every.get(zone))) for time, zone in TIME_TAGS]
    yield from itertools.starmap(_parsed, written)
    if any(re.search("[1-9]", text) for text, _ in written):
        return  # The camera's clock was wrong, so any other time is an editor's.
    packets = [image.info.get("xmp"), *(data for marker, data in getattr(image, "applist", ()) if marker == "APP1")]
    yield from (_parsed(text, "") for packet in packets if packet for text in XMP_TIME.findall(str(packet)))
    # This tag is the time of the last change, which is the shot's only if no program has been at the file.
    if Base.Make in every and not text_of(every.get(Base.Software)):
        yield _parsed(text_of(every.get(Base.DateTime)), text_of(every.get(Base.OffsetTime)))


def _parsed(text: str, zone_text: str) -> datetime | None:
    with contextlib.suppress(*UNUSABLE):
        if re.fullmatch(r"1\d{9}(\d{3})?", text):
            return datetime.fromtimestamp(int(text[:10]), UTC)
        if not (parts := NUMERIC.fullmatch(text)):
            return datetime.strptime(text, "%a %b %d %H:%M:%S %Y")
        year, month, day, hour, minute, second = (
            int(parts[name] or 0) for name in ("year", "month", "day", "hour", "minute", "second")
        )
        if parts["half"]:
            hour = hour % 12 + 12 * (parts["half"][0] in "pP\u4e0b")
        # Cameras that count hours from 1 write the first of a day as 24.
        time = datetime(year, month, day, 0 if hour == 24 else hour, minute, 59 if second == 60 else second)
        with contextlib.suppress(ValueError):
            zone = datetime.strptime((parts["zone"] or zone_text).upper(), "%z")
            return time.replace(tzinfo=zone.tzinfo) if zone.utcoffset() in ZONES else time
        return time
    return None


def _believable(time: datetime, now: Moment) -> bool:
    # An unset clock starts on some New Year's Day, and those of 2000 and 2001 are the commonest.
    unset = (time.month, time.day) == (1, 1) and (time.hour == 0 or time.year <= 2001)
    return (
        time.year >= FIRST_YEAR
        and not unset
        and time.replace(tzinfo=None) != ANDROID_DEFAULT
        and not lies_ahead(time, now)
    )


def _gps_time(tags: Mapping[int, Any]) -> datetime | None:
    with contextlib.suppress(*UNUSABLE):
        hours, minutes, seconds = map(float, tags[GPS.GPSTimeStamp])
        clock = f"{int(hours):02}:{int(minutes):02}:{0 if math.isnan(seconds) else int(seconds):02}"
        return (
            None
            if text_of(tags.get(GPS.GPSStatus)) == "V"
            else _parsed(f"{text_of(tags[GPS.GPSDateStamp])} {clock}", "Z")
        )
    return None


def _checked_by_gps(taken: datetime, fixed: datetime) -> datetime:
    ahead = taken.replace(tzinfo=UTC) - fixed
    if ahead < -timedelta(days=1):
        return fixed  # A fix may be stale, but none comes from the future: the camera's clock is behind.
    zone = min(ZONES, key=lambda zone: abs(ahead - zone))
    return taken if taken.tzinfo or abs(ahead - zone) > FIX_AGE else taken.replace(tzinfo=timezone(zone))
