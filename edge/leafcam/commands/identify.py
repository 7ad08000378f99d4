"""Name the plant in each photo."""

import argparse
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from leafcam.base.atomic import replacing
from leafcam.base.errors import LeafcamError, PhotoError
from leafcam.base.labels import Label, label_text
from leafcam.base.terminal import percent, printable, row_text, warn, width_of
from leafcam.commands import add_bundle_options, add_plant_option
from leafcam.imaging.folders import expand
from leafcam.inference.answer import Answer, Guess
from leafcam.inference.identifier import Identifier
from leafcam.model import Model

Results = Iterator[tuple[list[str], Answer | PhotoError]]

HEADINGS = ("Photo", "Status", "Answer", "Best guesses")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", nargs="+", metavar="PHOTO_OR_FOLDER")
    add_bundle_options(parser)
    add_plant_option(parser)
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each answer")
    parser.add_argument("--together", action="store_true", help="the photos show one plant: give one answer")
    parser.add_argument("--why", type=Path, metavar="FOLDER", help="save a heat map of each photo in this folder")


def run(options: argparse.Namespace) -> int:
    paths = list(expand(options.photos))
    if not paths:
        raise LeafcamError(f"There are no photos in {', '.join(options.photos)}", "Check the path")
    identifier = Identifier(options.model, options.threads)
    plant = None if options.plant is None else identifier.model.plant_named(options.plant)
    output = JsonLines(identifier.model) if options.json else Table(paths, identifier)
    status = 0
    for photos, result in (_together if options.together else _apart)(identifier, paths, plant):
        if isinstance(result, PhotoError):
            output.error(photos[0], result)
            status = 1
        else:
            maps = [_save_heat_map(identifier, path, result, options.why) for path in photos if options.why]
            output.answer(photos, result, maps)
    return status


def _apart(identifier: Identifier, paths: list[str], plant: str | None) -> Results:
    return zip(([path] for path in paths), identifier.identify_each(paths, plant), strict=True)


def _together(identifier: Identifier, paths: list[str], plant: str | None) -> Results:
    sightings = {}
    for path in paths:
        try:
            sightings[path] = identifier.look(path)
        except PhotoError as error:
            yield [path], error
    if sightings:
        yield list(sightings), identifier.answer(list(sightings.values()), plant)


def _save_heat_map(identifier: Identifier, photo: str, answer: Answer, folder: Path) -> str:
    # Photos in different folders share names, and nothing already there may be lost.
    names = (f"{Path(photo).stem}-why{f'-{n}' if n > 1 else ''}.jpg" for n in itertools.count(1))
    target = next(folder / name for name in names if not (folder / name).exists())
    with replacing(target) as scratch:
        identifier.heat_map(photo, answer.best).save(scratch, "JPEG", quality=90)
    return str(target)


def _local_names(model: Model, label: Label) -> dict[str, str]:
    """In each language that has a name for the plant or for its kind."""
    parts = [(model.local_names.get(label[: depth + 1], {}), name) for depth, name in enumerate(label)]
    languages = sorted({language for names, _ in parts for language in names})
    return {language: label_text([names.get(language, name) for names, name in parts]) for language in languages}


def _about_the_kind(answer: Answer) -> list[str]:
    if answer.rule != "kind-unsure":
        return []
    health = f"It is {answer.health}, {percent(answer.health_confidence or 0)} sure. " if answer.health else ""
    return [f"{health}Its kind is probably {' or '.join(guess.label[-1] for guess in answer.shortlist)}."]


class JsonLines:
    def __init__(self, model: Model) -> None:
        self._model = model

    def answer(self, photos: list[str], answer: Answer, heat_maps: list[str]) -> None:
        local = _local_names(self._model, answer.label)
        print(
            json.dumps(
                {"photo": photos[0], **answer.as_dict(), "local_names": local, "photos": photos, "heat_maps": heat_maps}
            )
        )

    def error(self, photo: str, error: PhotoError) -> None:
        nothing: dict[str, Any] = {"label": [], "best": [], "confidence": 0.0, "alternatives": []}
        print(json.dumps({"photo": photo, "status": "error", **nothing, "reason": str(error), "model": self._model.id}))
        warn(f"{photo}: {error}")


class Table:
    """Prints each answer as it comes, so its columns are sized from the paths and the model's labels."""

    def __init__(self, paths: list[str], identifier: Identifier) -> None:
        self._model = identifier.model
        labels = [label_text(label) for label in identifier.model.labels]
        self._widths = [
            max(map(width_of, [HEADINGS[0], *paths])),
            len("identified"),
            max(map(width_of, [HEADINGS[2], *labels])),
            0,
        ]
        print(row_text(HEADINGS, self._widths))

    def answer(self, photos: list[str], answer: Answer, heat_maps: list[str]) -> None:
        guesses = (Guess(answer.best, answer.confidence), *answer.alternatives)
        columns = (
            photos,
            [answer.status],
            [label_text(answer.label) or "-", *_local_names(self._model, answer.label).values()],
            [f"{percent(guess.confidence):>4} {label_text(guess.label)}" for guess in guesses],
        )
        for row in itertools.zip_longest(*columns, fillvalue=""):
            print(row_text(row, self._widths))
        notes = [answer.reason] * (answer.rule != "sure") + _about_the_kind(answer)
        notes += [f"Heat map: {path}" for path in heat_maps]
        for note in notes:
            print(f"  {printable(note)}")

    def error(self, photo: str, error: PhotoError) -> None:
        warn(f"{photo}: {error}")
