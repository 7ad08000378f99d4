"""Outline and texture, in the place of networks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from leafcam.base.arrays import Floats, Pixels
from leafcam.shape import outline, texture
from leafcam.shape.cutout import cut_out, lone_leaf

OUTLINE, TEXTURE = "outline", "texture"
SIZE = 200


@dataclass(frozen=True)
class Descriptor:
    describe: Callable[[Pixels], Floats]
    width: int
    size: int = SIZE
    view = staticmethod(cut_out)

    def features(self, view: Pixels) -> Floats:
        """All zeros where there is no leaf."""
        return (self.describe(view) if shows_leaf(view) else np.zeros(self.width)).astype(np.float32)

    def region(self, image: Image.Image) -> Floats:
        leaf = lone_leaf(image)
        return np.zeros((1, 1)) if leaf is None else leaf


def shows_leaf(cutout: Pixels) -> bool:
    return bool((cutout[..., 3] > 127).any())


DESCRIPTORS = {
    OUTLINE: Descriptor(outline.describe_outline, outline.WIDTH),
    TEXTURE: Descriptor(texture.describe_texture, texture.WIDTH),
}
