"""The model folder: JSON, arrays and small copies of some training photos. See docs/formats.md."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from leafcam.arrays import Floats
from leafcam.atomic import replacing
from leafcam.errors import LeafcamError, ModelError
from leafcam.model import Label, Model, Network
from leafcam.model_format import MALFORMED, Arrays, arrays_of, describe, require_format, restore
from leafcam.photos import WORKING_SIDE, load_photo, to_jpeg
from leafcam.shape.descriptors import DESCRIPTORS
from leafcam_train.backbones import BACKBONES
from leafcam_train.dataset import LabelledPhoto
from leafcam_train.stored_forest import forest_arrays, restore_forest
from leafcam_train.weighted_forest import WeightedForest

FORMAT = "leafcam-model"
VERSION = 1
HEADER = "model.json"
ARRAY_FILES = ("model", "twin", "networks", "photos")
SAMPLE_SETS = ("check_photos", "range_photos", "suspect_photos")


@dataclass(frozen=True)
class Sample:
    """A small copy of a training photo, without its metadata. The originals may move or go."""

    name: str
    label: Label
    jpeg: bytes

    @classmethod
    def of(cls, photo: LabelledPhoto) -> "Sample":
        return cls(photo.name, photo.label, to_jpeg(load_photo(photo.path), WORKING_SIDE, quality=92))

    @property
    def image(self) -> Image.Image:
        return Image.open(io.BytesIO(self.jpeg), formats=["JPEG"])


@dataclass(frozen=True)
class Trained:
    model: Model
    twin: Model  # the same settings, fitted without the check photos
    learned_weights: Mapping[str, Sequence[Floats]]
    revisions: Mapping[str, str]  # of each backbone's weights
    weights_folder: Path | None
    check_photos: Sequence[Sample]
    range_photos: Sequence[Sample]
    suspect_photos: Sequence[Sample]

    def load_networks(self, weights_folder: Path | None = None) -> dict[str, Network]:
        if weights_folder is None and self.weights_folder and self.weights_folder.exists():
            weights_folder = self.weights_folder
        return {name: DESCRIPTORS.get(name) or self._load(name, weights_folder) for name in self.model.network_names}

    def _load(self, name: str, weights_folder: Path | None) -> Network:
        from leafcam_train.networks import deep_cnn
        from leafcam_train.networks.running import KerasNetwork

        if name in self.learned_weights:
            return KerasNetwork(deep_cnn.build(self.learned_weights[name]))
        if name not in BACKBONES or BACKBONES[name].weights.revision(weights_folder) != self.revisions[name]:
            raise ModelError(
                f"The model was trained on {name} at revision {self.revisions[name]}",
                "Pass those weights with --weights, or upgrade leafcam",
            )
        return BACKBONES[name].load(weights_folder)


def require_replaceable(folder: Path) -> None:
    """Only an earlier model may be overwritten; anything else in the folder would be lost."""
    if not folder.exists():
        return
    ours = {HEADER, *(f"{name}.npz" for name in ARRAY_FILES)}
    if folder.is_dir():
        present = {path.name for path in folder.iterdir()} - {".DS_Store", "Thumbs.db"}
        if present in (ours, set()):
            return
    raise LeafcamError(
        f"{folder} exists and holds something other than a model", "Choose another name for -o, or move those files"
    )


def save_model(trained: Trained, folder: Path) -> None:
    samples: dict[str, Sequence[Sample]] = {name: getattr(trained, name) for name in SAMPLE_SETS}
    header = {
        "format": FORMAT,
        "version": VERSION,
        **describe(trained.model),
        "backbones": {
            name: {"weights": BACKBONES[name].weights.name, "revision": revision, "size": BACKBONES[name].size}
            for name, revision in trained.revisions.items()
        },
        "learned_networks": {name: len(weights) for name, weights in trained.learned_weights.items()},
        "weights_folder": trained.weights_folder and str(trained.weights_folder),
        **{name: [{"photo": each.name, "label": each.label} for each in chosen] for name, chosen in samples.items()},
    }
    files: dict[str, Any] = {
        "model": model_arrays(trained.model),
        "twin": model_arrays(trained.twin),
        "networks": {
            f"{name}/{at}": each for name, weights in trained.learned_weights.items() for at, each in enumerate(weights)
        },
        "photos": {
            f"{name}/{at}": np.frombuffer(each.jpeg, np.uint8)
            for name, chosen in samples.items()
            for at, each in enumerate(chosen)
        },
    }
    require_replaceable(folder)
    with replacing(folder) as scratch:
        scratch.mkdir()
        (scratch / HEADER).write_text(json.dumps(header, indent=1))
        for name, arrays in files.items():
            np.savez_compressed(scratch / f"{name}.npz", **arrays)


def load_model(folder: Path) -> Trained:
    if not (folder / HEADER).is_file():
        raise ModelError(f"{folder} is not a model folder", f"Make one with: leafcam train PHOTOS -o {folder}")
    try:
        header = json.loads((folder / HEADER).read_bytes())
        require_format(header, FORMAT, VERSION, folder)
        model, twin, networks, photos = (
            dict(np.load(folder / f"{name}.npz", allow_pickle=False)) for name in ARRAY_FILES
        )
        samples = (
            [
                Sample(each["photo"], tuple(each["label"]), photos[f"{name}/{at}"].tobytes())
                for at, each in enumerate(header[name])
            ]
            for name in SAMPLE_SETS
        )
        return Trained(
            restore_model(header, model),
            restore_model(header, twin),
            {
                name: [networks[f"{name}/{at}"] for at in range(count)]
                for name, count in header["learned_networks"].items()
            },
            {name: entry["revision"] for name, entry in header["backbones"].items()},
            header["weights_folder"] and Path(header["weights_folder"]),
            *samples,
        )
    except (OSError, zipfile.BadZipFile, zlib.error, *MALFORMED) as error:
        raise ModelError(f"The model folder {folder} is damaged ({error})", "Copy it again, or train again") from None


def model_arrays(model: Model) -> dict[str, NDArray[Any]]:
    arrays = arrays_of(model)
    for index, stage in enumerate(model.stages):
        if isinstance(stage.forest, WeightedForest):
            arrays |= {f"stage{index}/forest/{name}": array for name, array in forest_arrays(stage.forest).items()}
    return arrays


def restore_model(header: Mapping[str, Any], arrays: Arrays) -> Model:
    def forest(index: int) -> WeightedForest:
        prefix = f"stage{index}/forest/"
        own = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
        return restore_forest(own, len(arrays[f"stage{index}/projection"]))

    return restore(header, arrays, forest)
