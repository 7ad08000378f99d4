"""Where a photo was taken."""

import math
from dataclasses import dataclass

from leafcam.field.clock import uptime

# A surveyor walks on, so an older fix names the wrong plant.
MAX_AGE_SECONDS = {"gps": 10, "phone": 30}


@dataclass(frozen=True)
class Place:
    latitude: float
    longitude: float
    accuracy: float | None  # in metres
    source: str  # gps, phone or exif


def checked_place(latitude: object, longitude: object, accuracy: object, source: str) -> Place | None:
    """None for anything that is no real position, such as the 0, 0 of a receiver without a fix."""
    if not (isinstance(latitude, int | float) and isinstance(longitude, int | float)):
        return None
    if not (abs(latitude) <= 90 and abs(longitude) <= 180) or max(abs(latitude), abs(longitude)) < 1e-4:
        return None
    metres = round(float(accuracy), 1) if isinstance(accuracy, int | float) and 0 < accuracy < 1e7 else None
    return Place(round(latitude, 7), round(longitude, 7), metres, source)


class Locator:
    """The latest fix from each source."""

    def __init__(self) -> None:
        self._fixes: dict[str, tuple[Place | None, float]] = dict.fromkeys(MAX_AGE_SECONDS, (None, 0.0))

    def report(self, source: str, place: Place | None, age: float = 0) -> None:
        self._fixes[source] = (place, uptime() + MAX_AGE_SECONDS[source] - age)

    def here(self) -> Place | None:
        fresh = [place for place, expiry in self._fixes.values() if place and uptime() < expiry]
        return min(fresh, key=lambda place: place.accuracy or math.inf, default=None)
