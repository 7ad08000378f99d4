"""Capture without the page: by a button, or on a timer."""

import threading
import time
import warnings

from leafcam.errors import LeafcamError
from leafcam.field.record import Record
from leafcam.field.station import Station
from leafcam.terminal import warn

# Seconds on and off, and how many times.
BLINKS = {"identified": (1.5, 0.1, 1), "partial": (0.5, 0.3, 2), "unknown": (0.2, 0.3, 3), "error": (0.06, 0.06, 15)}


def try_capture(station: Station) -> Record | None:
    try:
        return station.capture()
    except LeafcamError as error:
        warn(f"No capture: {error}")
        return None


def capture_every(seconds: float, station: Station, stop: threading.Event) -> None:
    while not stop.is_set():
        due = time.monotonic() + seconds
        failed = try_capture(station) is None
        stop.wait(max(due - time.monotonic(), 1 if failed else 0))


class ShutterButton:
    """A button between a GPIO pin and ground. The LED is lit while it works, then blinks the outcome."""

    def __init__(self, station: Station, button_pin: int, led_pin: int | None) -> None:
        import gpiozero

        self._station = station
        self._pressed = threading.Event()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", gpiozero.GPIOZeroWarning)  # one for each pin library that it tries
                self._button = gpiozero.Button(button_pin, bounce_time=0.05)
                self._led = None if led_pin is None else gpiozero.LED(led_pin)
        except Exception as error:  # Each pin library raises its own kinds.
            raise LeafcamError(
                f"The GPIO pins cannot be used ({error})",
                "Give free BCM pin numbers, on a Pi, as a user in the gpio group; or leave out --button",
            ) from None
        self._button.when_pressed = self._pressed.set

    def serve(self, stop: threading.Event) -> None:
        while not stop.is_set():
            if not self._pressed.wait(0.2):
                continue
            if self._led:
                self._led.on()
            record = try_capture(self._station)
            self._pressed.clear()  # Impatient presses make no second record.
            if self._led:
                self._led.off()
                time.sleep(0.3)
                on, off, count = BLINKS[record.answer["status"] if record else "error"]
                self._led.blink(on, off, n=count)
        for device in filter(None, (self._button, self._led)):
            device.close()
