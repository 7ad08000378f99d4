"""A shutter button between a GPIO pin and ground, and the LED beside it."""

import threading
import time
import warnings
from collections.abc import Callable

from leafcam.base.errors import LeafcamError

# Seconds on and off, and how many times.
BLINKS = {"identified": (1.5, 0.1, 1), "partial": (0.5, 0.3, 2), "unknown": (0.2, 0.3, 3), "error": (0.06, 0.06, 15)}


class ShutterButton:
    """The LED is lit while `press` works, then blinks the outcome that it returns."""

    def __init__(self, press: Callable[[], str], button_pin: int, led_pin: int | None) -> None:
        import gpiozero

        self._press = press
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
            outcome = self._press()
            self._pressed.clear()  # Impatient presses make no second record.
            if self._led:
                self._led.off()
                time.sleep(0.3)
                on, off, count = BLINKS[outcome]
                self._led.blink(on, off, n=count)
        for device in filter(None, (self._button, self._led)):
            device.close()
