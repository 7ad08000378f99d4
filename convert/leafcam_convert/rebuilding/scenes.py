"""An endless supply of pictures to teach the leaf backbone on, made from a few thousand photos."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from leafcam.imaging.framing import choose_box
from leafcam.shape.cutout import cut_out
from leafcam_convert.rebuilding.made_leaves import made_leaf
from leafcam_train.features.augment import SMOOTH, flipped, one_view, relit
from leafcam_train.networks.backbones import DINOV2

SIZE = DINOV2.size


class Scene(NamedTuple):
    picture: Image.Image
    plain: Image.Image  # the same, but that a lone leaf lies on plain grey
    photo: int | None = None  # whose label it still bears


class Scenes:
    def __init__(self, photos: Sequence[Image.Image]) -> None:
        self._photos = photos
        cuts = (cut_out(photo, choose_box(photo), SIZE * 3 // 4) for photo in photos)
        self._leaves = [Image.fromarray(cut) for cut in cuts if _is_whole(cut)]

    def draw(self, rng: np.random.Generator) -> Scene:
        kinds = (self._photo, self._mixture, self._found_leaf, self._made_leaf)
        return kinds[rng.choice(len(kinds), p=(0.38, 0.1, 0.24, 0.28))](rng)

    def _photo(self, rng: np.random.Generator) -> Scene:
        at, altered = int(rng.integers(len(self._photos))), rng.random() < 0.85
        view = Image.fromarray(one_view(self._photos[at], SIZE, altered * int(rng.integers(1, 2**20)), at))
        view = view if altered else flipped(view, rng)
        return Scene(view, view, at)

    def _mixture(self, rng: np.random.Generator) -> Scene:
        first, second = (_recoloured(self._photo(rng).picture, rng) for _ in range(2))
        if rng.random() < 0.5:
            first = Image.blend(first, second, 0.5 * rng.random() ** 2)
        else:
            extent = (SIZE * rng.uniform(0.3, 0.8, 2)).astype(int)
            first.paste(second.resize(tuple(extent), SMOOTH), tuple(rng.integers(SIZE - extent).tolist()))
        return Scene(first, first)

    def _found_leaf(self, rng: np.random.Generator) -> Scene:
        leaf = self._leaves[rng.integers(len(self._leaves))]
        narrower = (max(1, round(leaf.width * (1 - 0.7 * rng.random() ** 2))), leaf.height)
        return self._laid(flipped(leaf, rng).resize(narrower, SMOOTH) if rng.random() < 0.5 else leaf, rng)

    def _made_leaf(self, rng: np.random.Generator) -> Scene:
        leaf = self._leaves[rng.integers(len(self._leaves))]
        texture = leaf.crop(_middle(leaf.size, rng.uniform(0.15, 0.5))).convert("RGB")
        return self._laid(made_leaf(flipped(texture, rng), rng), rng)

    def _laid(self, leaf: Image.Image, rng: np.random.Generator) -> Scene:
        zoom = SIZE * (1.0 - 0.65 * rng.random() ** 1.5) / max(leaf.size)
        leaf = leaf.resize((max(1, round(leaf.width * zoom)), max(1, round(leaf.height * zoom))), SMOOTH)
        leaf = leaf.rotate(rng.uniform(0, 360), Image.Resampling.BILINEAR, expand=True)
        outline, colours = leaf.getchannel("A"), relit(_recoloured(leaf.convert("RGB"), rng), rng)
        corner = (SIZE * rng.uniform(0.45, 0.55, 2) - np.array(leaf.size) / 2).astype(int)
        picture, plain = self._surface(rng), Image.new("RGB", (SIZE, SIZE), (190, 190, 190))
        darkness = rng.uniform(0, 0.7)
        shadow = outline.filter(ImageFilter.BoxBlur(rng.uniform(1, 5))).point(lambda value: darkness * value)
        picture.paste(0, tuple((corner + rng.integers(-7, 8, 2)).tolist()), shadow)
        for ground in (picture, plain):
            ground.paste(colours, tuple(corner.tolist()), outline)
        # A leaf that was small in its photo comes enlarged, and so is soft.
        soft = ImageFilter.GaussianBlur(rng.uniform(0.2, 1.4) * rng.random())
        return Scene(picture.filter(soft), plain.filter(soft))

    def _surface(self, rng: np.random.Generator) -> Image.Image:
        """Stone, cloth, wood or mesh, very roughly."""
        grain, kind = rng.integers(3, SIZE, 2), rng.integers(4)
        if kind == 0:
            photo = self._photos[int(rng.integers(len(self._photos)))]
            pattern = photo.crop(_middle(photo.size, rng.uniform(0.2, 1))).convert("L")
        elif kind == 1:
            tile = Image.new("L", tuple(rng.integers(5, 32, 2).tolist()))
            ImageDraw.Draw(tile).ellipse(_middle(tile.size, rng.uniform(0.3, 1.2)), 255)
            pattern = Image.fromarray(np.tile(np.asarray(tile), (SIZE // tile.height, SIZE // tile.width)))
        else:
            pattern = Image.fromarray(rng.integers(256, size=grain if kind == 2 else grain[[0, 0]], dtype=np.uint8))
        turned = pattern.resize((SIZE * 3 // 2,) * 2, SMOOTH).rotate(rng.uniform(0, 180), Image.Resampling.BILINEAR)
        pattern = ImageOps.crop(turned, SIZE // 4)
        colour = rng.uniform(30, 240) * np.exp(rng.normal(0, 0.45 * rng.random() ** 2, 3))
        contrast = rng.random() ** 2 * (colour + rng.normal(0, 20, 3))
        dark, light = (tuple((colour + side * contrast).clip(0, 255).astype(int).tolist()) for side in (-1, 1))
        shade = Image.fromarray(rng.integers(256, size=(3, 3), dtype=np.uint8)).resize((SIZE, SIZE), SMOOTH)
        return Image.blend(ImageOps.colorize(pattern, dark, light), shade.convert("RGB"), 0.3 * rng.random())


def _is_whole(cut: np.ndarray) -> bool:
    """Whether its middle is all leaf, and green on the whole."""
    left, top, right, bottom = _middle(cut.shape[1::-1], 0.4)
    middle = cut[top:bottom, left:right]
    return bool(middle.size and middle[..., 3].mean() > 245 and middle[..., 1].mean() > middle[..., 2].mean())


def _middle(size: Sequence[int], share: float) -> tuple[int, int, int, int]:
    across, down = (round(side * (1 - share) / 2) for side in size)
    return across, down, size[0] - across, size[1] - down


def _recoloured(picture: Image.Image, rng: np.random.Generator) -> Image.Image:
    mixing = np.eye(3) * rng.uniform(0.7, 1.2) + rng.normal(0, 0.16 * rng.random(), (3, 3))
    return picture.convert("RGB", tuple(np.c_[mixing, np.zeros(3)].ravel().tolist()))
