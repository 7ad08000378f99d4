"""The bundle that is used when none is given. The workstation's packages make it, and join in by entry point."""

import contextlib
from pathlib import Path

from leafcam.base.errors import ModelError
from leafcam.base.terminal import warn


def starter_bundle() -> Path:
    from importlib import metadata

    for entry in metadata.entry_points(group="leafcam.starter", name="bundle"):
        with contextlib.suppress(ModuleNotFoundError):
            path: Path = entry.load()()
            warn("Using the starter model. It knows few plants, and is no guide to what is safe to eat or take.")
            return path
    raise ModelError(
        "No bundle was given, and this install cannot make the starter model",
        "On a computer with leafcam[workstation], run 'leafcam starter -o starter.leafcam'; "
        "copy that file here, and give it as the model",
    )
