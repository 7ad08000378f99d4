"""Where the device is now."""

import math

from leafcam.base.place import Place
from leafcam.hardware.clock import uptime

# A surveyor walks on, so an older fix names the wrong plant.
MAX_AGE_SECONDS = {"gps": 10, "phone": 30}


class Locator:
    """The latest fix from each source."""

    def __init__(self) -> None:
        self._fixes: dict[str, tuple[Place | None, float]] = dict.fromkeys(MAX_AGE_SECONDS, (None, 0.0))

    def report(self, source: str, place: Place | None, age: float = 0) -> None:
        self._fixes[source] = (place, uptime() + MAX_AGE_SECONDS[source] - age)

    def here(self) -> Place | None:
        fresh = [place for place, expiry in self._fixes.values() if place and uptime() < expiry]
        return min(fresh, key=lambda place: place.accuracy or math.inf, default=None)
