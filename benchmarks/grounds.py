"""Whether a model knows leaves or the ground under them: python benchmarks/grounds.py NAME.leafcam SET OTHER_SET"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from leafcam import Identifier
from leafcam.base.terminal import table
from leafcam.imaging.photos import load_photo
from leafcam.shape.cutout import lone_leaf
from leafcam_train.data.dataset import read_dataset

PHOTOS = 200


class Parted(NamedTuple):
    plant: str
    photo: Image.Image
    leaf: Image.Image  # its mask
    ground: Image.Image


def parted_photos(folder: Path) -> list[Parted]:
    """Those with a lone leaf. The leaf's whole box is painted out, or its outline would stay."""
    photos, parted = read_dataset([folder]).photos, []
    for photo in photos[:: len(photos) // PHOTOS + 1]:
        image = load_photo(photo.path)
        if (cover := lone_leaf(image)) is not None:
            leaf, ground = Image.fromarray((255 * cover).astype(np.uint8)).resize(image.size), image.copy()
            colour = tuple(np.median(np.asarray(image)[np.asarray(leaf) == 0], axis=0).astype(int).tolist())
            ground.paste(colour, leaf.filter(ImageFilter.BoxBlur(4)).getbbox())
            parted.append(Parted(photo.label[0], image, leaf, ground))
    return parted


def rows(identifier: Identifier, title: str, own: Sequence[Parted], others: Sequence[Parted]) -> list[list[str]]:
    rng = np.random.default_rng(0)

    def moved(each: Parted, ground: Image.Image) -> Image.Image:
        return Image.composite(each.photo, ground.resize(each.photo.size), each.leaf)

    versions = {
        "as taken": [each.photo for each in own],
        "leaf masked out": [each.ground for each in own],
        "leaf on the other set's ground": [moved(each, others[int(rng.integers(len(others)))].ground) for each in own],
        "leaf on white": [moved(each, Image.new("RGB", (1, 1), "white")) for each in own],
    }
    lines = []
    for name, images in versions.items():
        answers = [identifier.identify(image) for image in images]
        right = np.array([answer.best[0] == each.plant for answer, each in zip(answers, own, strict=True)])
        named = np.array([bool(answer.label) for answer in answers])
        lines.append([title, name, str(len(own)), *(f"{each.mean():.1%}" for each in (right, named, named & ~right))])
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("sets", type=Path, nargs=2)
    options = parser.parse_args()
    identifier, (first, second) = Identifier(options.bundle), map(parted_photos, options.sets)
    lines = rows(identifier, "first", first, second) + rows(identifier, "second", second, first)
    print(table([["Set", "", "Photos", "Plant", "Named", "Named wrongly"], *lines]))


if __name__ == "__main__":
    main()
