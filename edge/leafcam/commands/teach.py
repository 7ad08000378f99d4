"""Add plants to a bundle from a few photos of each, with no training."""

import argparse
import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from leafcam.base.atomic import require_replaceable
from leafcam.base.errors import LeafcamError, PhotoError
from leafcam.base.labels import Label, respelt, spellings_of
from leafcam.base.terminal import printable, warn
from leafcam.bundle.archive import is_bundle
from leafcam.commands import add_bundle_options, add_labels_option
from leafcam.imaging.layout import LAYOUT, list_photos
from leafcam.imaging.photos import Photo, load_photo
from leafcam.inference.identifier import Identifier
from leafcam.inference.shots import ENOUGH_SHOTS, MAX_SHOTS
from leafcam.journal.database import FILE
from leafcam.journal.opening import reading
from leafcam.journal.store import Journal
from leafcam.journal.taught import taught_records
from leafcam.model import Model

Photos = dict[Label, list[tuple[str, Callable[[], Photo | None]]]]  # each one's name, and what reads it


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help="folders laid out as <plant>/[<kind>/]photo, or journals, or backups",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="NEW.leafcam", help="the bundle to write")
    add_bundle_options(parser)
    add_labels_option(parser)


def run(options: argparse.Namespace) -> int:
    require_replaceable(options.output, "a bundle", is_bundle)
    identifier = Identifier(options.model, options.threads)
    photos: Photos = defaultdict(list)
    taxa: dict[Label, str] = {}
    with contextlib.ExitStack() as stack:
        folders = [source for source in options.sources if source.is_dir() and not (source / FILE).exists()]
        for source in options.sources:
            if source not in folders:
                journal = stack.enter_context(reading(source, options.output.parent))
                taxa |= _from_journal(journal, identifier.model, photos)
        _from_folders(folders, options.labels, photos)
        if not photos:
            raise LeafcamError(
                "There is nothing to teach", f"Lay photos out as {LAYOUT}, or teach a plant in the app first"
            )
        for label, members in photos.items():
            _teach(identifier, label, members[:: -(-len(members) // MAX_SHOTS)])
    identifier.model = replace(identifier.model, taxa={**taxa, **identifier.model.taxa})
    identifier.save(options.output)
    print(
        printable(
            f"Wrote {options.output}: model {identifier.model.id}, with {len(identifier.model.taught)} taught names."
        )
    )
    return 0


def _from_folders(roots: Sequence[Path], table: Path | None, photos: Photos) -> None:
    listing, spellings = list_photos(roots, "learn", table), spellings_of(photos)
    for line in (*listing.notes, *(f"Skipped {path}: {reason}" for path, reason in listing.skipped)):
        warn(line)
    for each in listing.files:
        if each.label:
            photos[respelt(each.label, spellings)].append((str(each.path), partial(Path, each.path)))


def _from_journal(journal: Journal, model: Model, photos: Photos) -> dict[Label, str]:
    """Return the scientific names that people gave there."""
    taxa: dict[Label, str] = {}
    for label, records in taught_records(journal, model).items():
        photos[label] += [(name, partial(journal.photo, name)) for record in records for name in record.photos]
        if said := [record.taxon for record in records if record.taxon]:
            taxa[label] = said[-1]
    return taxa


def _teach(identifier: Identifier, label: Label, members: Sequence[tuple[str, Callable[[], Photo | None]]]) -> None:
    names = []

    def readable() -> Iterator[Photo]:
        for name, read in members:
            try:
                image = load_photo(read() or b"")
            except PhotoError as error:
                warn(f"Skipped {name}: {error}")
            else:
                names.append(name)
                yield image

    trial = identifier.teach(label, readable())
    for index, reason in trial.turned_down.items():
        warn(f"Skipped {names[index]}: {reason}")
    few = f" Give it {ENOUGH_SHOTS} photos or more." * (trial.taught.photos < ENOUGH_SHOTS)
    print(printable(trial.finding + few))
