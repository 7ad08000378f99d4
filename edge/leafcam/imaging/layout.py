"""Work out each photo's label from the folders that it lies in, or from a table."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from leafcam.base.errors import LeafcamError
from leafcam.base.labels import Label, label_text, plain_spelling
from leafcam.imaging.filing import is_date, is_filing, split_of
from leafcam.imaging.folders import GROUPS_FILE, OTHERS_FOLDER, UNSURE_FOLDER, files_under
from leafcam.imaging.label_table import read_labels
from leafcam.imaging.specimens import read_specimens

LAYOUT = "PHOTOS/<plant>/photo.jpg or PHOTOS/<plant>/<kind>/photo.jpg"
Purpose = Literal["learn", "test", "all"]


class Filed(NamedTuple):
    path: Path
    name: str  # the path below its root
    label: Label  # empty for a plant to refuse
    specimen: str | None = None
    split: str | None = None
    day: str | None = None


@dataclass
class Listing:
    """No photo has been opened for it."""

    files: list[Filed] = field(default_factory=list)
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on how the layout was read


def list_photos(
    roots: Sequence[Path], purpose: Purpose = "learn", table: Path | None = None, named_by_file: bool = False
) -> Listing:
    """With `named_by_file`, a photo that is in no plant's folder takes its label from its own name."""
    listing = Listing()
    found = [each for root in roots for each in _unlabelled(root) if not (table and each.path.name == table.name)]
    listing.files = list(_by_table(found, table, listing) if table else _by_folders(found, named_by_file, listing))
    _choose_splits(listing, purpose)
    if purpose == "learn":
        _group_days(listing)
    return listing


def _unlabelled(root: Path) -> Iterator[Filed]:
    if not root.is_dir():
        raise LeafcamError(f"{root} is not a folder", f"Give a folder laid out as {LAYOUT}")
    paths = list(map(Path, files_under(str(root))))
    specimens: dict[Path, str] = {}
    for folder in (root, *(each for each in sorted(root.iterdir()) if each.is_dir() and split_of(each.name))):
        for table in (each for each in folder.iterdir() if each.name.lower() == GROUPS_FILE):
            names = [path.relative_to(folder) for path in paths if path.is_relative_to(folder)]
            specimens |= {folder / name: specimen for name, specimen in read_specimens(table, names).items()}
    for path in paths:
        name = path.relative_to(root)
        splits = {split_of(folder) for folder in name.parts[:-1]}
        split = next((each for each in ("test", "valid", "train") if each in splits), None)
        day = next(filter(is_date, name.parts[-2::-1]), None)
        yield Filed(path, name.as_posix(), (), specimens.get(path), split, day)


def _by_table(files: Sequence[Filed], table: Path, listing: Listing) -> Iterator[Filed]:
    entries = read_labels(table, [Path(each.name) for each in files])
    for each in files:
        if entry := entries.get(Path(each.name)):
            split = "test" if each.split == "test" else entry.split or each.split
            yield each._replace(label=entry.label, specimen=entry.specimen or each.specimen, split=split)
        else:
            listing.skipped.append((each.path, f"{table.name} gives it no plant."))


def _by_folders(files: Sequence[Filed], named_by_file: bool, listing: Listing) -> Iterator[Filed]:
    spellings: dict[Label, Label] = {}
    passed_over: set[str] = set()
    for each in files:
        folders = each.name.split("/")[:-1]
        plant, *kinds = [name for name in folders if not is_filing(name)] or [each.path.stem * named_by_file]
        passed_over.update(name for name in folders if is_filing(name) and not split_of(name))
        label = (*filter(None, plant.split("___", 1)), *kinds)  # PlantVillage writes Plant___kind.
        if plant == OTHERS_FOLDER:
            yield each._replace(name=each.name.replace(f"{OTHERS_FOLDER}/", "", 1))
        elif plant in ("", UNSURE_FOLDER):
            listing.skipped.append((each.path, "It is in no plant's folder. Move it into one, or give --labels."))
        elif 1 <= len(label) <= 2:
            yield each._replace(label=first_spelling(label, spellings))
        else:
            raise LeafcamError(f"Cannot tell the plant and kind of {each.path}", f"Lay photos out as {LAYOUT}")
    if passed_over:
        some = ", ".join(sorted(passed_over)[:4]) + ", ..." * (len(passed_over) > 4)
        listing.notes.append(f"Folders named after a date or by a camera are not taken for plants or kinds: {some}")


def _choose_splits(listing: Listing, purpose: Purpose) -> None:
    counts = Counter(each.split for each in listing.files)
    to_test = next((each for each in ("test", "valid") if each in counts), "train")
    wanted = {"learn": ("train", "valid"), "test": (to_test,), "all": ("train", "valid", "test")}[purpose]
    use = {"learn": "learned from", "test": "scored", "all": "used"}[purpose]
    for split in ("train", "valid", "test"):
        if split in counts:
            fate = use if split in wanted else "left out"
            listing.notes.append(f"The {counts[split]} photos of the split '{split}' are {fate}.")
    listing.files = [each for each in listing.files if each.split in (None, *wanted)]


def _group_days(listing: Listing) -> None:
    """A label that has one day only could not be tested at all, so its photos stay apart."""
    days = defaultdict(set)
    for each in listing.files:
        days[each.label].add(each.day)
    grouped = {label for label, own in days.items() if label and len(own) > 1 and any(own)}
    listing.files = [each if each.label in grouped else each._replace(day=None) for each in listing.files]
    if grouped:
        listing.notes.append(
            f"Each day's photos stay together in the folds, for the labels that have several days ({len(grouped)})."
        )


def first_spelling(label: Label, spellings: dict[Label, Label]) -> Label:
    """macOS and Windows encode accents differently; such names are one name."""
    spelt: Label = ()
    for name in label:
        known = spellings.setdefault((*spelt, plain_spelling(name)), (*spelt, name))
        if unicodedata.normalize("NFC", known[-1]) != unicodedata.normalize("NFC", name):
            raise LeafcamError(
                f"The folders '{label_text(known)}' and '{label_text((*spelt, name))}' "
                "differ only in capitals or spaces",
                "Spell them the same if they are one thing, or clearly apart if they are two",
            )
        spelt = known
    return spelt
