"""The model folder: JSON, arrays and small copies of some training photos. See docs/formats.md."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from leafcam.arrays import Floats
from leafcam.atomic import replacing
from leafcam.errors import LeafcamError, ModelError
from leafcam.model import Label, Model
from leafcam.model_format import MALFORMED, Arrays, arrays_of, describe, require_format, restore
from leafcam.photos import WORKING_SIDE, load_photo, to_jpeg
from leafcam_train.backbones import BACKBONES
from leafcam_train.dataset import LabelledPhoto
from leafcam_train.stored_forest import forest_arrays, restore_forest
from leafcam_train.weighted_forest import WeightedForest

if TYPE_CHECKING:
    from leafcam_train.networks.running import KerasNetwork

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
    weights_folder: Path | None
    check_photos: Sequence[Sample]
    range_photos: Sequence[Sample]
    suspect_photos: Sequence[Sample]

    @property
    def network_names(self) -> list[str]:
        return list(dict.fromkeys(name for stage in self.model.stages for name in stage.networks))

    def load_networks(self, weights_folder: Path | None = None) -> dict[str, "KerasNetwork"]:
        from leafcam_train.networks import deep_cnn
        from leafcam_train.networks.running import KerasNetwork

        if weights_folder is None and self.weights_folder and self.weights_folder.is_dir():
            weights_folder = self.weights_folder
        return {
            name: KerasNetwork(deep_cnn.build(self.learned_weights[name]))
            if name in self.learned_weights
            else BACKBONES[name].load(weights_folder)
            for name in self.network_names
        }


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
    backbones = [BACKBONES[name] for name in trained.network_names if name not in trained.learned_weights]
    header = {
        "format": FORMAT,
        "version": VERSION,
        **describe(trained.model),
        "backbones": {
            each.name: {"hub_id": each.hub_id, "revision": each.revision, "size": each.size} for each in backbones
        },
        "learned_networks": {name: len(weights) for name, weights in trained.learned_weights.items()},
        "weights_folder": trained.weights_folder and str(trained.weights_folder),
        **{name: [{"photo": each.name, "label": each.label} for each in chosen] for name, chosen in samples.items()},
    }
    files: dict[str, Any] = {
        "model": _model_arrays(trained.model),
        "twin": _model_arrays(trained.twin),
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
        for name, entry in header["backbones"].items():
            if name not in BACKBONES or BACKBONES[name].revision != entry["revision"]:
                raise ModelError(f"{folder} needs {entry['hub_id']} at revision {entry['revision']}", "Upgrade leafcam")
        samples = (
            [
                Sample(each["photo"], tuple(each["label"]), photos[f"{name}/{at}"].tobytes())
                for at, each in enumerate(header[name])
            ]
            for name in SAMPLE_SETS
        )
        return Trained(
            _restore_model(header, model),
            _restore_model(header, twin),
            {
                name: [networks[f"{name}/{at}"] for at in range(count)]
                for name, count in header["learned_networks"].items()
            },
            header["weights_folder"] and Path(header["weights_folder"]),
            *samples,
        )
    except (OSError, zipfile.BadZipFile, zlib.error, *MALFORMED) as error:
        raise ModelError(f"The model folder {folder} is damaged ({error})", "Copy it again, or train again") from None


def _model_arrays(model: Model) -> dict[str, NDArray[Any]]:
    arrays = arrays_of(model)
    for index, stage in enumerate(model.stages):
        assert isinstance(stage.forest, WeightedForest)
        arrays |= {f"stage{index}/forest/{name}": array for name, array in forest_arrays(stage.forest).items()}
    return arrays


def _restore_model(header: Mapping[str, Any], arrays: Arrays) -> Model:
    def forest(index: int) -> WeightedForest:
        prefix = f"stage{index}/forest/"
        own = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
        return restore_forest(own, len(arrays[f"stage{index}/projection"]))

    return restore(header, arrays, forest)
