"""Where pretrained weights come from, and the proof that they are the real ones."""

import contextlib
import hashlib
import logging
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from leafcam.base.errors import LeafcamError

HUB_FILE = "model.safetensors"
MIN_SMOOTHNESS = 0.3


class WeightsUnavailable(LeafcamError):
    """A backbone's pretrained weights cannot be had."""


@dataclass(frozen=True)
class HubWeights:
    name: str  # the repository
    commit: str
    sha256: str

    def revision(self, folder: Path | None) -> str:
        return self.commit

    def digest(self, folder: Path | None) -> str:
        return self.sha256

    def file(self, folder: Path | None) -> Path:
        path = self._in_folder(folder) if folder else self._from_hub()
        if _digest(path, "sha256") != self.sha256:
            raise WeightsUnavailable(f"{path} is damaged, or is not {self.name}", f"Replace it with {self._url}")
        return path

    @property
    def _url(self) -> str:
        return f"https://huggingface.co/{self.name}/resolve/{self.commit}/{HUB_FILE}"

    @property
    def _by_hand(self) -> str:
        return f"save {self._url} as FOLDER/{Path(self.name).name}/{HUB_FILE} and pass --weights FOLDER"

    def find(self, folder: Path) -> Path | None:
        places = (folder / self.name, folder / Path(self.name).name, folder)
        return next((place / HUB_FILE for place in places if (place / HUB_FILE).is_file()), None)

    def _in_folder(self, folder: Path) -> Path:
        if path := self.find(folder):
            return path
        raise WeightsUnavailable(f"{folder} has no weights for {self.name}", f"Leave out --weights, or {self._by_hand}")

    def _from_hub(self) -> Path:
        from huggingface_hub import hf_hub_download

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        try:
            return Path(hf_hub_download(self.name, HUB_FILE, revision=self.commit))
        except Exception as error:  # The hub's client and its HTTP library share no error type.
            raise WeightsUnavailable(
                f"Cannot fetch {self.name} from the Hugging Face hub ({type(error).__name__})",
                f"Check the network connection, or {self._by_hand}",
            ) from error


@dataclass(frozen=True)
class KerasWeights:
    name: str
    url: str
    md5: str  # as Keras Applications publishes it

    def revision(self, folder: Path | None) -> str:
        return self.md5

    digest = revision

    def file(self, folder: Path | None) -> Path:
        file_name = self.url.rpartition("/")[2]
        by_hand = f"Save {self.url} in a folder, and pass --weights FOLDER"
        path = (folder if folder.is_file() else folder / file_name) if folder else self._from_keras(by_hand)
        if not path.is_file() or _digest(path, "md5") != self.md5:
            raise WeightsUnavailable(f"{path} is missing, damaged or not {self.name}", by_hand)
        return path

    def _from_keras(self, remedy: str) -> Path:
        from leafcam_train.networks.architectures import tf

        try:
            with contextlib.redirect_stdout(sys.stderr):  # its progress bar
                return Path(tf.keras.utils.get_file(origin=self.url, file_hash=self.md5, cache_subdir="models"))
        except Exception as error:  # Keras raises the base class.
            raise WeightsUnavailable(f"Cannot fetch {self.name} from Keras' server", remedy) from error


@dataclass(frozen=True)
class OwnWeights:
    """Weights that their publisher offers only as a pickle, so that the user must save them again."""

    name: str
    first_kernel: str

    def revision(self, folder: Path | None) -> str:
        return _digest(self.file(folder), "sha256")

    digest = revision

    def file(self, folder: Path | None) -> Path:
        file_name = f"{Path(self.name).name}.safetensors"
        remedy = f"Save the pretrained state_dict of {self.name} as FOLDER/{file_name}, and pass --weights FOLDER"
        path = folder if folder is None or folder.is_file() else folder / file_name
        if path is None or not path.is_file():
            raise WeightsUnavailable(f"There are no weights for {self.name}", remedy)
        try:
            with safe_open(path, "numpy") as tensors:
                kernel = tensors.get_tensor(self.first_kernel).astype(np.float32)
        except SafetensorError as error:
            raise WeightsUnavailable(f"{path} is damaged, or is not {self.name} ({error})", remedy) from None
        # No checksum is published. But trained first filters are smooth, and random ones are not.
        if not (kernel[..., 1:] * kernel[..., :-1]).sum() > MIN_SMOOTHNESS * (kernel**2).sum():
            raise WeightsUnavailable(f"{path} holds untrained weights", remedy)
        return path


def _digest(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()
