"""Train the starter model again: python -m leafcam_convert.starter.rebuild DATA"""

import argparse
from dataclasses import replace
from pathlib import Path

from leafcam.terminal import table
from leafcam_convert.starter import LEARNED
from leafcam_convert.starter.learned import save_learned
from leafcam_train.dataset import LabelledPhoto, read_dataset, usable_photos
from leafcam_train.metrics import headline_rows
from leafcam_train.recipes import RECIPES
from leafcam_train.taxa import read_taxa
from leafcam_train.training import train

SETS = ("field", "lab", "piper")


def is_licensed(photo: LabelledPhoto) -> bool:
    """These came from sources that state no licence."""
    return photo.label != ("Piper", "Piper nigrum") and not photo.path.name.startswith(("pale-", "white-"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds field/train, lab/train and piper/train")
    roots = [parser.parse_args().data / name / "train" for name in SETS]
    photos = list(filter(is_licensed, usable_photos(read_dataset(roots))))
    taxa = read_taxa(LEARNED.with_name("names.csv"), {photo.label for photo in photos})
    model = replace(train(photos, RECIPES["field"]).model, taxa=taxa)
    save_learned(model, LEARNED)
    print(table(headline_rows(model.training["held_out"])))
    print(f"Wrote {LEARNED}: model {model.id}, from {len(photos)} photos, {LEARNED.stat().st_size / 1e6:.2f} MB.")


if __name__ == "__main__":
    main()
