"""One photo as a model sees it. Each network runs when first needed, and once."""

from collections.abc import Callable, Mapping

import numpy as np
from PIL import Image

from leafcam.arrays import Floats, Pixels
from leafcam.framing import Box, choose_box, network_input
from leafcam.model import Model, Network, Stage
from leafcam.quality import QUALITY_SIDE, measure_quality
from leafcam.shape.descriptors import TEXTURE

Frame = Callable[[Image.Image, Box, int], Pixels]


class Sighting:
    def __init__(self, image: Image.Image, model: Model, networks: Mapping[str, Network]) -> None:
        self.box = choose_box(image)
        self.image = image
        self.features: dict[str, Floats] = {}  # of the networks that have run
        self._networks = networks
        self._views: dict[tuple[int, Frame], Pixels] = {}
        self.quality = measure_quality(self.view(QUALITY_SIDE))
        first = self.features_of(model.plant_stage.networks[0])
        self.leaf_found = bool(first.any())  # Only an outline can come up empty.
        self.point = model.gallery.locate(first)
        votes = self.votes(model.plant_stage)
        self.plant = int(votes.argmax())
        self.familiarity = model.gallery.familiarity(self.point, self.plant)
        self.plants = model.plant_stage.calibration.probabilities(votes, self.familiarity)

    def view(self, size: int, frame: Frame = network_input) -> Pixels:
        if (size, frame) not in self._views:
            self._views[size, frame] = frame(self.image, self.box, size)
        return self._views[size, frame]

    def features_of(self, name: str) -> Floats:
        if name not in self.features:
            network = self._networks[name]
            self.features[name] = network.features(self.view(network.size, network.frame))
        return self.features[name]

    def features_for(self, stage: Stage) -> Floats:
        return np.concatenate([self.features_of(name) for name in stage.networks])

    def votes(self, stage: Stage) -> Floats:
        votes = stage.votes(self.features_for(stage))
        return stage.referee.settle(votes, lambda: self.features_of(TEXTURE)) if stage.referee else votes
