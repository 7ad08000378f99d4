"""A shutter button between a GPIO pin and ground, and the LED beside it."""

import contextlib
import threading
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

DEVICES = Path("/dev")
PI_5_HEADER = "pinctrl-rp1"
# Seconds on and off, and how many times.
BLINKS = {"identified": (1.5, 0.1, 1), "partial": (0.5, 0.3, 2), "unknown": (0.2, 0.3, 3), "error": (0.06, 0.06, 15)}


class ShutterButton:
    """The LED is lit while `press` works, then blinks the outcome that it returns."""

    def __init__(self, press: Callable[[], str], button_pin: int, led_pin: int | None) -> None:
        import gpiozero

        self.problems: list[str] = []  # Neither part is worth stopping the app for.
        self._press = press
        self._pressed = threading.Event()
        self._button = self._claim("button", partial(gpiozero.Button, bounce_time=0.05), button_pin)
        self._led = None if led_pin is None else self._claim("LED", gpiozero.LED, led_pin)
        if self._button:
            self._button.when_pressed = self._pressed.set

    def _claim(self, name: str, device: Callable[[int], Any], pin: int) -> Any:
        import gpiozero

        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", gpiozero.GPIOZeroWarning)  # one for each pin library that it tries
                if not gpiozero.Device.pin_factory and (chip := header_chip()) is not None:
                    from gpiozero.pins.lgpio import LGPIOFactory

                    gpiozero.Device.pin_factory = LGPIOFactory(chip)
                return device(pin)
        except Exception as error:  # Each pin library raises its own kinds.
            self.problems.append(
                f"The {name} on pin {pin} cannot be used ({error}). "
                "Give a free BCM pin number, on a Pi, as a user in the gpio group."
            )
            return None

    def serve(self, stop: threading.Event) -> None:
        while not stop.is_set():
            if not self._pressed.wait(0.2):
                continue
            self._light(lambda led: led.on())
            outcome = self._press()
            self._pressed.clear()  # Impatient presses make no second record.
            self._light(partial(_blink, outcome))
        for device in filter(None, (self._button, self._led)):
            device.close()

    def _light(self, signal: Callable[[Any], None]) -> None:
        try:
            if self._led:
                signal(self._led)
        except Exception as error:
            self.problems.append(f"The LED has failed ({error}). Check its wires, and start the unit again.")
            self._led = None


def _blink(outcome: str, led: Any) -> None:
    led.off()
    time.sleep(0.3)
    on, off, count = BLINKS[outcome]
    led.blink(on, off, n=count)


def header_chip() -> int | None:
    """The number of a Pi 5's header, which changes with the kernel. On other boards gpiozero knows best."""
    with contextlib.suppress(ImportError):
        for path in sorted(DEVICES.glob("gpiochip*")):
            import lgpio  # It makes files in the working folder, so only where there are pins.

            with contextlib.suppress(lgpio.error):
                handle = lgpio.gpiochip_open(number := int(path.name.removeprefix("gpiochip")))
                label = lgpio.gpio_get_chip_info(handle)[3]
                lgpio.gpiochip_close(handle)
                if label == PI_5_HEADER:
                    return number
    return None
