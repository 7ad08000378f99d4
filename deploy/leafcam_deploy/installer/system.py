"""Change the system in steps that a power cut cannot leave half done."""

import os
import shutil
import subprocess
from pathlib import Path

from .places import USER


class InstallError(Exception):
    """The cause and the remedy, for the log."""


def run(*command: str | Path, remedy: str = "Flash the card again") -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=900, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InstallError(f"{command[0]} cannot be run ({error}). {remedy}.") from None
    if done.returncode:
        detail = done.stderr.strip().rpartition("\n")[2] or f"{command[0]} ended with status {done.returncode}"
        raise InstallError(f"{detail.rstrip('.')}. {remedy}.")
    return done.stdout.strip()


def write(path: Path, text: str, mode: int = 0o644, for_app: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.new")
    with os.fdopen(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "w", encoding="latin-1") as file:
        file.write(text)
        if for_app:
            shutil.chown(scratch, USER, USER)
        file.flush()
        os.fsync(file.fileno())
    scratch.replace(path)
    os.sync()


def link(path: Path, target: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.new")
    scratch.unlink(missing_ok=True)
    scratch.symlink_to(target)
    scratch.replace(path)
    os.sync()
