"""When a photo was taken, and who says so."""

from dataclasses import dataclass

UNTRUSTED = "untrusted"


@dataclass(frozen=True)
class Moment:
    time: str  # ISO 8601, with its offset from UTC
    source: str  # gps, network, phone, exif or untrusted
