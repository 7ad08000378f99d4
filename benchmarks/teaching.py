"""How well a few photos teach a plant: python benchmarks/teaching.py NAME.leafcam KNOWN_TEST SET [STRANGERS...]

Ten plants of SET that the model lacks are taught from SET/train, and met in SET/test. The figures are means over draws.
"""

import argparse
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from speed import race

from leafcam.base.labels import Label
from leafcam.base.terminal import table
from leafcam.imaging.folders import files_under
from leafcam.inference.decision import decide
from leafcam.inference.evidence import gather
from leafcam.inference.identifier import Identifier
from leafcam.inference.reading import Reading
from leafcam.model import Model
from leafcam.model.teaching import Taught
from leafcam_train.data.dataset import read_dataset

COUNTS = (1, 3, 5, 10, 20)
PLANTS, DRAWS = 10, 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("bundle", "known", "set"):
        parser.add_argument(name, type=Path)
    parser.add_argument("strangers", nargs="*")
    parser.add_argument("--plants", nargs="+", help="teach only these")
    options = parser.parse_args()
    identifier = Identifier(options.bundle)
    model, teaching = identifier.model, identifier.model.teachable()

    def read(paths: Iterable[Path | str]) -> list[Reading]:
        return [identifier.look(path).read() for path in paths]

    def plant_names(taught: Model, readings: Sequence[Reading]) -> list[tuple[Label, float]]:
        return [((answer := decide(taught, gather(taught, [each]))).label[:1], answer.confidence) for each in readings]

    new, later = (
        {
            plant: read(photo.path for photo in own)
            for plant, own in itertools.groupby(read_dataset([options.set / part]).photos, lambda photo: photo.label[0])
            if plant not in model.plant_stage.classes and plant in (options.plants or [plant])
        }
        for part in ("train", "test")
    )
    old = [photo for photo in read_dataset([options.known]).photos if photo.label[0] in model.plant_stage.classes]
    known = read(photo.path for photo in old)
    folders = [list(files_under(folder)) for folder in options.strangers]
    strangers = [each for paths in folders for each in read(paths[:: len(paths) // 100 + 1])]

    def scores(taught: Model, plants: Sequence[str]) -> list[float]:
        named = [
            (label == (plant,), label, sure) for plant in plants for label, sure in plant_names(taught, later[plant])
        ]
        untaught = [each for plant in later if plant not in plants for each in later[plant]]
        by_teaching = [(right, sure) for right, label, sure in named if label and label[0] in plants]
        columns: list[Sequence[float]] = [
            [right for right, *_ in named],
            [right for right, _ in by_teaching],
            [sure for _, sure in by_teaching],
            [label == photo.label[:1] for (label, _), photo in zip(plant_names(taught, known), old, strict=True)],
            *([not label for label, _ in plant_names(taught, each)] for each in (strangers, untaught)),
        ]
        return [float(np.mean(each)) if each else np.nan for each in columns]

    rng = np.random.default_rng(0)
    rows = [
        [
            "Photos",
            "Named rightly",
            "Right when named",
            "Stated confidence",
            "Old plants",
            "Strangers refused",
            "The set's others refused",
        ]
    ]
    for count in (0, *COUNTS):
        results = []
        for _ in range(DRAWS):
            plants = rng.permutation(list(new))[:PLANTS].tolist()
            chosen = {plant: rng.permutation(len(new[plant]))[:count] for plant in plants if count}
            points = {
                plant: teaching.locate(np.array([new[plant][at].features for at in each]))
                for plant, each in chosen.items()
            }
            taught = teaching.having(Taught((plant,), each.sum(axis=0), len(each)) for plant, each in points.items())
            results.append(scores(replace(model, teaching=taught), plants))
        rows.append([str(count), *(f"{each:.1%}" for each in np.mean(results, axis=0))])
    print(table(rows))

    hundred = teaching.having(Taught((str(n),), teaching.locate(known[n % len(known)].features), 5) for n in range(100))
    models = {"none": model, "a hundred": replace(model, teaching=hundred)}
    times = race({name: partial(plant_names, each, known[:1]) for name, each in models.items()}, 200)
    print(f"A hundred taught plants add {times['a hundred'] - times['none']:.2f} ms to a photo.")


if __name__ == "__main__":
    main()
