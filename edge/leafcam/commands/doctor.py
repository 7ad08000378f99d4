"""Check that this device is ready for the field."""

import argparse
from collections.abc import Callable
from pathlib import Path

from leafcam.base.errors import LeafcamError
from leafcam.base.terminal import printable
from leafcam.commands import add_bundle_options, add_hardware_options

# The phone can make up for these.
WARNING_ONLY = ("GPS", "Clock")


def configure(parser: argparse.ArgumentParser) -> None:
    add_bundle_options(parser)
    parser.add_argument("--data", type=Path, default=Path(), metavar="FOLDER", help="where the journal is kept")
    add_hardware_options(parser)


def run(options: argparse.Namespace) -> int:
    from leafcam.diagnostics import checkup
    from leafcam.hardware.clock import Clock

    clock = Clock()
    checks: dict[str, Callable[[], str]] = {
        "Runtime": checkup.check_runtime,
        "Bundle": lambda: checkup.check_bundle(options.model, options.threads),
        "Camera": lambda: checkup.check_camera(options.camera),
        "GPS": lambda: checkup.check_gps(options.gps, clock),
        "Clock": lambda: checkup.check_clock(clock),
        "Disk": lambda: checkup.check_disk(options.data),
    }
    status = 0
    for name, check in checks.items():
        try:
            print(printable(f"ok    {name:8} {check()}"))
        except LeafcamError as error:
            status |= name not in WARNING_ONLY
            print(printable(f"{'warn' if name in WARNING_ONLY else 'FAIL'}  {name:8} {error.cause}."))
            print(printable(f"{'':15}{error.remedy}."))
    return status
