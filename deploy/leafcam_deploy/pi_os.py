"""Tell from a boot partition whether leafcam can run there, and on which Raspberry Pi OS."""

import re

from leafcam.base.errors import LeafcamError
from leafcam_deploy.partitions import Partition

PYTHONS = {"bookworm": "3.11", "trixie": "3.13"}
FIRST_BOOKWORM, FIRST_TRIXIE = "2023-10-10", "2025-10-01"
KERNELS_32_BIT = {"kernel.img", "kernel7.img", "kernel7l.img"}
WRITE_ANOTHER = "Write 64-bit Raspberry Pi OS, Trixie or Bookworm, with Raspberry Pi Imager"


def text_of(partition: Partition, path: str) -> str:
    """Latin-1 gives back every byte of a file that we edit, whatever its owner wrote in it."""
    return (partition.read(path) or b"").decode("latin-1")


def require_pi_os(partition: Partition, name: object) -> None:
    files = set(map(str.lower, partition.files("")))
    if "config.txt" not in files or "root=" not in text_of(partition, "cmdline.txt"):
        raise LeafcamError(
            f"{name} is not a Raspberry Pi boot partition: it needs config.txt, and cmdline.txt with a root= in it",
            "Write the card with Raspberry Pi Imager, plug it in again and give the drive named bootfs",
        )
    # A 32-bit image carries a 64-bit kernel too, so only its other kernels give it away.
    if files & KERNELS_32_BIT or re.search(r"^\s*arm_64bit\s*=\s*0", text_of(partition, "config.txt"), re.MULTILINE):
        raise LeafcamError(f"{name} holds a 32-bit OS, on which the network cannot run", WRITE_ANOTHER)
    if (date := _release_date(partition)) and date < FIRST_BOOKWORM:
        raise LeafcamError(f"{name} holds an OS from {date}, older than Bookworm", WRITE_ANOTHER)


def detect_os(partition: Partition) -> str | None:
    """Bookworm images are still being made, so a late date alone proves nothing."""
    options, date = text_of(partition, "cmdline.txt").split(), _release_date(partition)
    if "init=/usr/lib/raspberrypi-sys-mods/firstboot" in options or (date and date < FIRST_TRIXIE):
        return "bookworm"
    if "resize" in options or {"user-data", "meta-data"} & partition.files("").keys():
        return "trixie"
    return None


def _release_date(partition: Partition) -> str | None:
    found = re.search(r"\d{4}-\d\d-\d\d", text_of(partition, "issue.txt"))
    return found[0] if found else None
