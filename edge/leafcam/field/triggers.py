"""Capture without the page: by a button, or on a timer."""

import threading
import time

from leafcam.base.errors import LeafcamError
from leafcam.base.terminal import warn
from leafcam.field.station import Station


def try_capture(station: Station) -> str:
    """The answer's status, or "error"."""
    try:
        return station.capture().answer.status
    except LeafcamError as error:
        warn(f"No capture: {error}")
        return "error"


def capture_every(seconds: float, station: Station, stop: threading.Event) -> None:
    while not stop.is_set():
        due = time.monotonic() + seconds
        failed = try_capture(station) == "error"
        stop.wait(max(due - time.monotonic(), 1 if failed else 0))
