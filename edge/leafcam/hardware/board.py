"""The board itself: its temperature and its power."""

import subprocess
from pathlib import Path

from leafcam.base.errors import LeafcamError

MODEL = Path("/proc/device-tree/model")
THERMOMETER = Path("/sys/class/thermal/thermal_zone0/temp")


def is_raspberry_pi() -> bool:
    return MODEL.exists() and b"Raspberry Pi" in MODEL.read_bytes()


def temperature() -> float | None:
    try:
        return int(THERMOMETER.read_text()) / 1000
    except (OSError, ValueError):
        return None


def power_off() -> None:
    try:
        subprocess.run(
            ["systemctl", "--no-ask-password", "poweroff"], capture_output=True, text=True, timeout=20, check=True
        )
    except (OSError, subprocess.SubprocessError) as error:
        detail = error.stderr.strip() if isinstance(error, subprocess.CalledProcessError) else error
        raise LeafcamError(
            f"The app is not allowed to shut the Pi down ({detail})",
            "Every record is saved. Run 'sudo poweroff', or allow it with the polkit rule in docs/field.md",
        ) from None
