"""Combined photos, spoilt frames and heat maps: python benchmarks/doubt.py NAME.leafcam LABELLED_PHOTOS"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from leafcam import Answer, Identifier
from leafcam.base.labels import Label
from leafcam.base.terminal import table
from leafcam.imaging.photos import load_photo
from leafcam.inference.heat_map import relevance
from leafcam.model import Model
from leafcam_train.base.metrics import headline
from leafcam_train.data.dataset import LabelledPhoto, read_dataset

SCORES = ("plant", "full_label", "plant_named", "plant_named_right")
HIDDEN_SHARE = 0.25
GRID = 8


def row(model: Model, title: str, answers: Sequence[Answer], truths: Sequence[Label]) -> list[str]:
    scores: Mapping[str, Any] = headline(answers, truths, model)
    shares = ["-" if scores[key]["value"] is None else f"{scores[key]['value']:.1%}" for key in SCORES]
    rules = Counter(answer.rule for answer in answers if not answer.label)
    return [title, str(len(answers)), *shares, f"{100 * scores['calibration_error']:.1f}", str(dict(rules))]


def together(identifier: Identifier, photos: Sequence[LabelledPhoto]) -> list[list[str]]:
    """Neighbouring photos of one label stand in for photos of one plant."""
    by_label = defaultdict(list)
    for photo in photos:
        by_label[photo.label].append(identifier.look(photo.path))
    rows = []
    for count in (1, 2, 3):
        sets = [(label, seen[at : at + count]) for label, seen in by_label.items() for at in range(len(seen) - 2)]
        rows.append(
            row(
                identifier.model,
                f"{count} together",
                [identifier.answer(each) for _, each in sets],
                [t for t, _ in sets],
            )
        )
    return rows


def given(identifier: Identifier, photos: Sequence[LabelledPhoto]) -> list[str]:
    answers = [identifier.identify(photo.path, plant=photo.label[0]) for photo in photos]
    return row(identifier.model, "the plant is given", answers, [photo.label for photo in photos])


def spoilt(identifier: Identifier, photos: Sequence[LabelledPhoto]) -> list[list[str]]:
    def blur(share: float) -> Callable[[Image.Image], Image.Image]:
        return lambda image: image.filter(ImageFilter.GaussianBlur(share * min(image.size)))

    def dim(share: float) -> Callable[[Image.Image], Image.Image]:
        return lambda image: ImageEnhance.Brightness(image).enhance(share)

    ways = {f"blur of {share:.1%} of the side": blur(share) for share in (0.005, 0.01, 0.02, 0.04)}
    ways |= {f"{share:.0%} of the light": dim(share) for share in (0.5, 0.2, 0.1)}
    truths = [photo.label for photo in photos]
    return [
        row(identifier.model, title, [identifier.identify(way(load_photo(p.path))) for p in photos], truths)
        for title, way in ways.items()
    ]


def hidden(identifier: Identifier, photos: Sequence[LabelledPhoto]) -> str:
    """If the maps are faithful, greying out their hottest cells changes more answers than any other cells."""
    rng = np.random.default_rng(0)
    kept = defaultdict(list)
    for photo in photos:
        sighting = identifier.look(photo.path)
        view = sighting.view(224)
        best = identifier.answer([sighting]).best
        heat = relevance(identifier.model, identifier.extractors, sighting, best)
        cells = np.asarray(Image.fromarray(heat).resize((GRID, GRID), Image.Resampling.BOX)).ravel()
        order = np.argsort(cells + 1e-6 * rng.random(len(cells)))
        for name, ranking in (("hottest", order[::-1]), ("random", rng.permutation(order)), ("coolest", order)):
            mask = np.isin(np.arange(GRID**2), ranking[: int(HIDDEN_SHARE * GRID**2)]).reshape(GRID, GRID)
            covered = np.where(np.kron(mask, np.ones((224 // GRID,) * 2))[..., None], np.uint8(128), view)
            kept[name].append(identifier.identify(covered).best == best)
    results = ", ".join(f"{name} {np.mean(each):.0%}" for name, each in kept.items())
    return f"Best guess kept with a quarter of the view hidden, {len(photos)} photos: {results}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("photos", type=Path)
    options = parser.parse_args()
    identifier, photos = Identifier(options.bundle), read_dataset([options.photos]).photos
    some = photos[:: len(photos) // 60 + 1]
    heading = ["", "Answers", "Plant", "Full label", "Named", "Named right", "Calibration", "Refused as"]
    print(table([heading, *together(identifier, photos), given(identifier, photos), *spoilt(identifier, some)]))
    print(hidden(identifier, some))


if __name__ == "__main__":
    main()
