"""One photo as a model sees it. Each network runs when first needed, and once."""

from collections.abc import Mapping

import numpy as np
from PIL import Image

from leafcam.arrays import Floats, Pixels
from leafcam.framing import choose_box, network_input
from leafcam.model import Model, Network, Stage
from leafcam.quality import QUALITY_SIDE, measure_quality


class Sighting:
    def __init__(self, image: Image.Image, model: Model, networks: Mapping[str, Network]) -> None:
        self.box = choose_box(image)
        self.image = image
        self._networks = networks
        self._views: dict[int, Pixels] = {}
        self._features: dict[str, Floats] = {}
        self.quality = measure_quality(self.view(QUALITY_SIDE))
        self.point = model.gallery.locate(self.features_of(model.plant_stage.networks[0]))
        votes = model.plant_stage.votes(self.features_for(model.plant_stage))
        self.plant = int(votes.argmax())
        self.familiarity = model.gallery.familiarity(self.point, self.plant)
        self.plants = model.plant_stage.calibration.probabilities(votes, self.familiarity)

    def view(self, size: int) -> Pixels:
        if size not in self._views:
            self._views[size] = network_input(self.image, self.box, size)
        return self._views[size]

    def features_of(self, name: str) -> Floats:
        if name not in self._features:
            network = self._networks[name]
            self._features[name] = network.features(self.view(network.size))
        return self._features[name]

    def features_for(self, stage: Stage) -> Floats:
        return np.concatenate([self.features_of(name) for name in stage.networks])
