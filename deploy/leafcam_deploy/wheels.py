"""The libraries that the app needs on the Pi, fetched once and then kept."""

import hashlib
import os
import subprocess
import sys
from importlib.resources import as_file, files
from pathlib import Path

from platformdirs import user_cache_path

from leafcam.atomic import replacing
from leafcam.errors import LeafcamError
from leafcam.terminal import warn

REQUIREMENTS = files("leafcam_deploy") / "device-requirements.txt"
GLIBC_MINORS = range(17, 37)  # up to Bookworm's 2.36


def wheels_for(python: str, machine: str) -> list[Path]:
    root = Path(os.environ.get("LEAFCAM_CACHE") or user_cache_path("leafcam"))
    folder = root / "wheels" / f"{python}-{machine}-{hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:12]}"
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
