"""A model as JSON and arrays, forests aside. Model folders and bundles both store it so."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafcam.errors import ModelError
from leafcam.gallery import Gallery
from leafcam.model import Calibration, Forest, Model, Stage, Thresholds
from leafcam.shape.descriptors import OUTLINE
from leafcam.shape.prototypes import Prototypes
from leafcam.shape.storage import pack, unpack

Arrays = Mapping[str, NDArray[Any]]

STAGE_ARRAYS = ("mean", "projection", "directions")
GALLERY_ARRAYS = tuple(field.name for field in fields(Gallery))
# What reading a file that is not as we wrote it can raise.
MALFORMED = (AttributeError, EOFError, LookupError, MemoryError, RecursionError, TypeError, ValueError)


def require_format(header: Mapping[str, Any], kind: str, newest: int, path: Path) -> None:
    if header["format"] != kind:
        raise ValueError(f"its format is {header['format']!r}")
    if header["version"] > newest:
        raise ModelError(
            f"{path} was made by a newer leafcam (format {header['version']}; this one reads up to {newest})",
            "Upgrade leafcam on this machine",
        )


def describe(model: Model) -> dict[str, Any]:
    stages = [
        {"plant": plant, "classes": stage.classes, "networks": stage.networks, "calibration": asdict(stage.calibration)}
        for plant, stage in zip([None, *model.kind_stages], model.stages, strict=True)
    ]
    return {
        "id": model.id,
        "stages": stages,
        "sole_kinds": model.sole_kinds,
        "taxa": [{"label": label, "name": name} for label, name in model.taxa.items()],
        "thresholds": asdict(model.thresholds),
        "training": model.training,
    }


def arrays_of(model: Model) -> dict[str, NDArray[Any]]:
    arrays = {f"gallery/{name}": getattr(model.gallery, name) for name in GALLERY_ARRAYS}
    for index, stage in enumerate(model.stages):
        arrays |= {f"stage{index}/{name}": getattr(stage, name) for name in STAGE_ARRAYS}
        if stage.referee:
            assert isinstance(stage.forest, Prototypes)
            arrays |= {f"stage{index}/{name}": array for name, array in pack(stage.forest, stage.referee).items()}
    return arrays


def restore(description: Mapping[str, Any], arrays: Arrays, forest_of: Callable[[int], Forest]) -> Model:
    def stage(index: int, entry: Mapping[str, Any]) -> Stage:
        mean, projection, directions = (arrays[f"stage{index}/{name}"] for name in STAGE_ARRAYS)
        if projection.shape != (directions.shape[1], len(mean)) or len(directions) != len(entry["classes"]):
            raise ValueError(f"the arrays of stage {index} do not fit its labels")
        calibration = Calibration(**_numbers(entry["calibration"]))
        classes, networks = _names(entry["classes"]), _names(entry["networks"])
        if networks == (OUTLINE,):
            prototypes, referee = unpack(lambda name: arrays[f"stage{index}/{name}"], *directions.shape)
            return Stage(classes, networks, mean, projection, directions, prototypes, calibration, referee)
        return Stage(classes, networks, mean, projection, directions, forest_of(index), calibration)

    first, *others = description["stages"]
    return Model(
        id=description["id"],
        plant_stage=stage(0, first),
        kind_stages={entry["plant"]: stage(index, entry) for index, entry in enumerate(others, 1)},
        sole_kinds=dict(description["sole_kinds"]),
        gallery=Gallery(**{name: arrays[f"gallery/{name}"] for name in GALLERY_ARRAYS}),
        thresholds=Thresholds(**_numbers(description["thresholds"])),
        training=description["training"],
        taxa={_names(each["label"]): str(each["name"]) for each in description.get("taxa", [])},
    )


def _numbers(entry: Mapping[str, Any]) -> dict[str, float]:
    numbers = {name: float(value) for name, value in entry.items()}
    if not np.isfinite(list(numbers.values())).all():
        raise ValueError(f"{numbers} are not all finite")
    return numbers


def _names(entry: list[Any]) -> tuple[str, ...]:
    return tuple(map(str, entry))
