"""Fetch a public set of leaf photos, and lay it out for 'train'."""

import argparse
import shlex
from pathlib import Path

from leafcam.base.atomic import replacing, require_writable
from leafcam.base.errors import LeafcamError
from leafcam.base.terminal import printable
from leafcam_train.data.public_sets.origins import ORIGINS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=ORIGINS, help="the set to fetch")
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="a new folder; default: the set's name")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--archive", type=Path, metavar="FILE.zip", help="use this archive, which you have already downloaded"
    )
    source.add_argument("--url", type=web_address, help="fetch the archive from this address instead")


def web_address(text: str) -> str:
    if not text.startswith(("https://", "http://")):
        raise ValueError(text)
    return text


def run(options: argparse.Namespace) -> int:
    from leafcam_train.data.public_sets.fetching import fetch
    from leafcam_train.data.public_sets.unpacking import unpack

    origin, output = ORIGINS[options.name], options.output or Path(options.name)
    _require_new(output)
    require_writable(output)
    with replacing(output) as scratch:
        archive = options.archive or scratch.with_name(f"{options.name}.zip")
        if not options.archive:
            fetch(options.url or origin.url, archive)
        unpacked = unpack(archive, origin, scratch)
        _require_new(output)  # An hour may have passed.
    print(printable(f"Wrote {unpacked.photos} photos to {output}."))
    for reason, count in unpacked.left_out.items():
        print(f"Left out {count}: {reason}.")
    print(f"Credit them as: {origin.credit}\nNext:")
    taught, *others = (printable(shlex.quote(str(output / root))) for root in origin.roots)
    print(
        f"  leafcam train {taught} -o model", *(f"  leafcam evaluate {each} --model model" for each in others), sep="\n"
    )
    return 0


def _require_new(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise LeafcamError(f"{folder} exists", "Choose a new folder for -o")
