"""From photos to an answer, with any model and networks."""

from collections.abc import Iterable, Mapping

import numpy as np
from PIL import Image

from leafcam.decision import Answer, decide
from leafcam.errors import LeafcamError
from leafcam.evidence import gather
from leafcam.heat_map import draw_heat, relevance
from leafcam.model import Label, Model, Network
from leafcam.photos import Photo, load_photo
from leafcam.shape.cutout import lone_leaf
from leafcam.shape.descriptors import OUTLINE
from leafcam.sighting import Sighting
from leafcam.spelling import spellings_of


class Classifier:
    def __init__(self, model: Model, networks: Mapping[str, Network]) -> None:
        self.model = model
        self.networks = networks

    def identify(self, photo: Photo) -> Answer:
        """Identify a path, a file's bytes, a Pillow image or an RGB array."""
        return self.answer([self.look(photo)])

    def identify_together(self, photos: Iterable[Photo]) -> Answer:
        """Give one answer for several photos of one plant. Repeats of a photo count once."""
        return self.answer([self.look(photo) for photo in photos])

    def heat_map(self, photo: Photo, label: Label | None = None) -> Image.Image:
        """The photo, coloured where it speaks for `label`; by default, for its own best guess."""
        image = load_photo(photo)
        sighting = self.look(image)
        best = label or self.answer([sighting]).best
        if best not in spellings_of(self.model.labels).values():
            raise LeafcamError(f"The model does not know {best}", "Give a label as in `answer.best`")
        if OUTLINE in self.networks:  # The answer rests on the whole leaf, so show what was taken for it.
            leaf = lone_leaf(image)
            return draw_heat(image, (0, 0, *image.size), np.zeros((1, 1)) if leaf is None else leaf)
        return draw_heat(image, sighting.box, relevance(self.model, self.networks, sighting, best))

    def look(self, photo: Photo) -> Sighting:
        return Sighting(load_photo(photo), self.model, self.networks)

    def answer(self, sightings: list[Sighting]) -> Answer:
        if not sightings:
            raise LeafcamError("There are no photos to identify", "Give at least one")
        return decide(self.model, gather(self.model, sightings))
