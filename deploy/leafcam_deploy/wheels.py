"""The libraries that the app needs on the Pi, fetched once and then kept."""

import hashlib
import subprocess
import sys
from importlib.resources import as_file, files
from pathlib import Path

from leafcam.base.atomic import replacing
from leafcam.base.cache_folder import cache_folder
from leafcam.base.errors import LeafcamError
from leafcam.base.terminal import warn

REQUIREMENTS = files("leafcam_deploy") / "device-requirements.txt"
GLIBC_MINORS = range(17, 37)  # up to Bookworm's 2.36


def wheels_for(python: str, machine: str) -> list[Path]:
    versions = hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:12]
    folder = cache_folder() / "wheels" / f"{python}-{machine}-{versions}"
    if not folder.is_dir():
        warn(f"Fetching the Pi's libraries for Python {python}. They are kept, so the next card needs no network.")
        with replacing(folder) as scratch:
            _download(python, machine, scratch)
    return sorted(folder.glob("*.whl"))


def _download(python: str, machine: str, folder: Path) -> None:
    tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in GLIBC_MINORS)]
    target = ["--only-binary=:all:", f"--python-version={python}", *(f"--platform={tag}_{machine}" for tag in tags)]
    with as_file(REQUIREMENTS) as requirements:
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "-r", str(requirements), "-d", str(folder)]
        done = subprocess.run([*command, *target], capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        detail = done.stderr.strip().rpartition("\n")[2]
        raise LeafcamError(
            f"Cannot fetch the Pi's libraries ({detail})", "Flash once with a network; after that it works offline"
        )
