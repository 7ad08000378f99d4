"""All that someone far away needs to see why a unit fails, and nothing that its owner would not send."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from leafcam.base.atomic import first_bytes

TITLE = "leafcam doctor's report"
FILES = {
    "Board": "/proc/device-tree/model",
    "System": "/etc/os-release",
    "Temperature, in thousandths of a degree": "/sys/class/thermal/thermal_zone0/temp",
    "Wi-Fi country asked for": "/sys/module/cfg80211/parameters/ieee80211_regdom",
}
# None of these prints a network's name or address, which could be looked up to find the place.
COMMANDS = {
    "Memory": "free --mebi",
    "Power and heat": "vcgencmd get_throttled",
    "Cameras": "rpicam-still --list-cameras",
    "USB": "lsusb",
    "Pins": "gpiodetect",
    "Radio switches": "rfkill --output TYPE,SOFT,HARD",
    "Radio rules": "iw reg get",
    "Network": "nmcli --fields DEVICE,TYPE,STATE device",
    "Service": "systemctl show leafcam --property=ActiveState,SubState,NRestarts,MemoryPeak,Result",
    "Recent log": "journalctl --boot --unit leafcam --lines=80 --output=cat --no-pager",
}
PRIVATE = re.compile(
    r"(key=|Bearer |psk=)\S+"  # as the app prints them
    r"|\b[a-z0-9]{16}([a-z0-9]{4})?\b(?<![a-z]{16})"  # or bare
    r"|-?\b\d{1,3}\.\d{4,}\b"  # a latitude or longitude
    r"|(?<=/home/)[^/\s]+|(?<=/Users/)[^/\s]+"
)


def support_report(findings: Iterable[str]) -> str:
    software = (
        f"leafcam {metadata.version('leafcam')}, Python {platform.python_version()}, "
        f"{platform.system()} {platform.release()}, {platform.machine()}, {os.cpu_count()} cores"
    )
    sections = {"Software": software, "Checks": "\n".join(findings)}
    sections |= {name: _read(Path(path)) for name, path in FILES.items()}
    sections |= {name: _output(command.split()) for name, command in COMMANDS.items()}
    body = "".join(f"\n## {name}\n{text.strip()}\n" for name, text in sections.items())
    return f"{TITLE}\nIt holds no keys, photos or places.\n{PRIVATE.sub('[left out]', body)}"


def is_support_report(path: Path) -> bool:
    return first_bytes(path).startswith(TITLE.encode())


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip("\0")
    except OSError as error:
        return f"({error.strerror})"


def _output(command: list[str]) -> str:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=10, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return f"({command[0]} is missing, or hangs)"
    return done.stdout + done.stderr
