"""Have the next boot call our installer, without disturbing what Raspberry Pi Imager has set up."""

import re

from leafcam.base.errors import LeafcamError
from leafcam_deploy.installer.places import HOOK, SCRIPT

COUNTRY = "cfg80211.ieee80211_regdom="
IMAGER_HOOKS = ("systemd.run=/boot/firstrun.sh", "systemd.run=/boot/firmware/firstrun.sh")
FIRSTRUN_CALL = f"sh {SCRIPT} next-boot"


def hooked(cmdline: str, firstrun: str, country: str | None) -> dict[str, str]:
    """The new text of each boot file that we edit."""
    options = [each for each in cmdline.split() if not each.startswith(COUNTRY)]
    if HOOK[0] in options:
        options = [each for each in options if each not in HOOK]
    others = [each for each in options if each.startswith("systemd.run=")]
    if others and not (firstrun and set(others) <= set(IMAGER_HOOKS)):
        raise LeafcamError(
            f"cmdline.txt already runs another script at boot ({others[0]})", "Boot the card once, then flash it"
        )
    # Imager's script ends by cutting the line from its hook on, so the country goes before that.
    if country:
        options.insert(options.index(others[0]) if others else len(options), COUNTRY + country)
    if others:
        # Bookworm's initramfs would mangle a second hook, so Imager's script calls ours.
        return {"firstrun.sh": _calling_us(firstrun), "cmdline.txt": " ".join(options) + "\n"}
    return {"cmdline.txt": " ".join([*options, *HOOK]) + "\n"}


def _calling_us(firstrun: str) -> str:
    lines = [line for line in firstrun.replace("\r\n", "\n").split("\n") if line != FIRSTRUN_CALL]
    # The initramfs drops everything from the line that removes the script.
    end = next((at for at, line in enumerate(lines) if re.search(r"rm.*firstrun\.sh$", line)), 1)
    return "\n".join([*lines[:end], FIRSTRUN_CALL, *lines[end:]])
