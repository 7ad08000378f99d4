"""The Pi's own Wi-Fi network."""

import uuid
from collections.abc import Mapping
from pathlib import Path
from string import Template

from .places import ADDRESS
from .system import run, write

CONNECTION = Path("/etc/NetworkManager/system-connections/leafcam-hotspot.nmconnection")
IDENTITY = uuid.uuid5(uuid.NAMESPACE_OID, "leafcam-hotspot")
REMEDY = "Use stock Raspberry Pi OS, or reach the app over a cable"


def set_up_hotspot(keys: Mapping[str, str]) -> None:
    template = Template(Path(__file__).with_name("hotspot.nmconnection").read_text())
    write(CONNECTION, template.substitute(keys, uuid=IDENTITY, address=ADDRESS), 0o600)
    # Wi-Fi ships blocked by both rfkill and NetworkManager. Its country is in cmdline.txt.
    for radio in Path("/sys/class/rfkill").glob("*"):
        if (radio / "type").read_text().strip() == "wlan":
            (radio / "soft").write_text("0")
    run("nmcli", "radio", "wifi", "on", remedy=REMEDY)
    run("nmcli", "connection", "load", CONNECTION, remedy=REMEDY)
    if str(IDENTITY) in run("nmcli", "--get-values", "UUID", "connection", "show", "--active", remedy=REMEDY):
        run("nmcli", "connection", "up", str(IDENTITY), remedy=REMEDY)  # in case the keys are new
