"""Read a photo's label from the folders that it lies in."""

import unicodedata
from pathlib import Path

from leafcam.base.errors import LeafcamError
from leafcam.base.labels import Label, label_text, plain_spelling
from leafcam.imaging.folders import SPLIT_NAMES

LAYOUT = "PHOTOS/<plant>/photo.jpg or PHOTOS/<plant>/<kind>/photo.jpg"


def label_of(root: Path, name: Path) -> Label:
    plant, *kinds = name.parts[:-1] or (name.stem,)
    if plant.lower() in SPLIT_NAMES:
        raise LeafcamError(
            f"{root / plant} is a split of a data set, not a plant", f"Give that folder instead of {root}"
        )
    label = (*filter(None, plant.split("___", 1)), *kinds)  # PlantVillage writes Plant___kind.
    if not 1 <= len(label) <= 2:
        raise LeafcamError(f"Cannot tell the plant and kind of {root / name}", f"Lay photos out as {LAYOUT}")
    return label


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
