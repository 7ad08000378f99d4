"""From photos to an answer, with any model and networks."""

from collections.abc import Iterable, Mapping

from PIL import Image

from leafcam.decision import Answer, decide
from leafcam.errors import LeafcamError
from leafcam.evidence import gather
from leafcam.heat_map import draw_heat, relevance
from leafcam.model import Model, Network
from leafcam.photos import Photo, load_photo
from leafcam.sighting import Sighting


class Classifier:
    def __init__(self, model: Model, networks: Mapping[str, Network]) -> None:
        self.model = model
        self.networks = networks

    def identify(self, photo: Photo) -> Answer:
        """Identify a path, a Pillow image or an RGB array."""
        return self.answer([self.look(photo)])

    def identify_together(self, photos: Iterable[Photo]) -> Answer:
        """Give one answer for several photos of one plant. Repeats of a photo count once."""
        return self.answer([self.look(photo) for photo in photos])

    def heat_map(self, photo: Photo, answer: Answer | None = None) -> Image.Image:
        """The photo, coloured where it speaks for `answer.best`; by default, for its own best guess."""
        image = load_photo(photo)
        sighting = self.look(image)
        best = (answer or self.answer([sighting])).best
        return draw_heat(image, sighting.box, relevance(self.model, self.networks, sighting, best))

    def look(self, photo: Photo) -> Sighting:
        return Sighting(load_photo(photo), self.model, self.networks)

    def answer(self, sightings: list[Sighting]) -> Answer:
        if not sightings:
            raise LeafcamError("There are no photos to identify", "Give at least one")
        return decide(self.model, gather(self.model, sightings))
