"""Where a photo was taken."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    latitude: float
    longitude: float
    accuracy: float | None  # in metres
    source: str  # gps, phone, exif or manual


def checked_place(latitude: object, longitude: object, accuracy: object, source: str) -> Place | None:
    """None for anything that is no real position, such as the 0, 0 of a receiver without a fix."""
    if not (isinstance(latitude, int | float) and isinstance(longitude, int | float)):
        return None
    if not (abs(latitude) <= 90 and abs(longitude) <= 180) or max(abs(latitude), abs(longitude)) < 1e-4:
        return None
    metres = round(float(accuracy), 1) if isinstance(accuracy, int | float) and 0 < accuracy < 1e7 else None
    return Place(round(latitude, 7), round(longitude, 7), metres, source)
