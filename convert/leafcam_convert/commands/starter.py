"""Save the starter model's bundle, to copy to a device."""

import argparse
import shutil
from pathlib import Path

from leafcam.base.atomic import replacing, require_writable
from leafcam.base.errors import LeafcamError
from leafcam.base.terminal import printable
from leafcam_train.commands import add_weights_option


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("starter.leafcam"), help="the file to write; default: %(default)s"
    )
    add_weights_option(parser)


def run(options: argparse.Namespace) -> int:
    from leafcam_convert.starter import cached_bundle

    if options.output.exists():
        raise LeafcamError(f"{options.output} exists", "Choose another name for -o")
    require_writable(options.output)
    with replacing(options.output) as scratch:
        shutil.copyfile(cached_bundle(options.weights), scratch)
    print(printable(f"Wrote {options.output}."))
    return 0
