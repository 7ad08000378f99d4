"""The pretrained networks, and where their weights come from."""

import hashlib
import importlib
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors.numpy import load_file

from leafcam.errors import LeafcamError

if TYPE_CHECKING:
    from leafcam_train.networks.running import KerasNetwork

WEIGHTS_FILE = "model.safetensors"


@dataclass(frozen=True)
class Backbone:
    name: str  # also the module in `networks` that builds it
    hub_id: str
    revision: str
    sha256: str
    size: int
    transformer: bool = False  # XLA speeds these up, and full int8 destroys them.

    def load(self, weights_folder: Path | None = None) -> "KerasNetwork":
        weights = load_file(self.weights_file(weights_folder))
        # TensorFlow takes seconds to import, and cached features do without it.
        from leafcam_train.networks.running import KerasNetwork

        module = importlib.import_module(f"leafcam_train.networks.{self.name}")
        return KerasNetwork(module.build(weights, self.size), compiled=self.transformer)

    def weights_file(self, weights_folder: Path | None) -> Path:
        path = self._in_folder(weights_folder) if weights_folder else self._from_hub()
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != self.sha256:
                raise LeafcamError(f"{path} is damaged, or is not {self.hub_id}", f"Replace it with {self._url}")
        return path

    @property
    def _url(self) -> str:
        return f"https://huggingface.co/{self.hub_id}/resolve/{self.revision}/{WEIGHTS_FILE}"

    @property
    def _by_hand(self) -> str:
        return f"save {self._url} as FOLDER/{Path(self.hub_id).name}/{WEIGHTS_FILE} and pass --weights FOLDER"

    def _in_folder(self, folder: Path) -> Path:
        for place in (folder / self.hub_id, folder / Path(self.hub_id).name, folder):
            if (place / WEIGHTS_FILE).is_file():
                return place / WEIGHTS_FILE
        raise LeafcamError(f"{folder} has no weights for {self.hub_id}", f"Leave out --weights, or {self._by_hand}")

    def _from_hub(self) -> Path:
        from huggingface_hub import hf_hub_download

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        try:
            return Path(hf_hub_download(self.hub_id, WEIGHTS_FILE, revision=self.revision))
        except Exception as error:  # The hub's client and its HTTP library share no error type.
            raise LeafcamError(
                f"Cannot fetch {self.hub_id} from the Hugging Face hub ({type(error).__name__})",
                f"Check the network connection, or {self._by_hand}",
            ) from error


DINOV2 = Backbone(
    "dinov2",
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    224,
    transformer=True,
)
MOBILENET = Backbone(
    "mobilenet",
    "timm/mobilenetv2_100.ra_in1k",
    "5afa12513b048c79b9147a5d210e9bdc50035481",
    "55ea4fb3a96010b933710ebf44fc965b070d5cd054d3f35e44f2d1320b4a714e",
    224,
)
INCEPTION = Backbone(
    "inception",
    "timm/inception_v3.tv_in1k",
    "393d84cc85c467d8fbc0dc81a65c04e87a32572c",
    "9c452c63a67fd03a38a78c401ba12d4be0e926df63c93403de3a29f6df20fefb",
    299,
)
VGG = Backbone(
    "vgg",
    "timm/vgg16.tv_in1k",
    "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
    "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
    224,
)
BACKBONES = {backbone.name: backbone for backbone in (DINOV2, MOBILENET, INCEPTION, VGG)}
