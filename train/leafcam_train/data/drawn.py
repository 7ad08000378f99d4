"""Synthetic leaves, for the demo, the tests and a bundle's self-test. They resemble no real species."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from leafcam.base.arrays import Floats
from leafcam.base.labels import Label

Colour = tuple[int, int, int]

SIDE = 256
CANVAS = 2 * SIDE  # drawn large and shrunk, for smooth edges
SURFACES = ((205, 200, 190), (150, 115, 90), (125, 125, 135), (70, 60, 60), (190, 160, 150))


@dataclass(frozen=True)
class LeafStyle:
    label: Label
    width: float = 0.5  # as a share of the length
    widest_at: float = 0.45  # from the stalk, as a share of the length
    teeth: int = 0
    tooth_depth: float = 0.1
    notch: float = 0.0  # how far a heart-shaped base hangs below the stalk
    veins: int = 6
    colour: Colour = (70, 135, 55)
    spots: Colour | None = None


_HEART = LeafStyle(("Piper", "Piper betle"), width=0.8, widest_at=0.3, notch=0.22, veins=3, colour=(85, 155, 55))
_TOOTHED = LeafStyle(("Tomato", "healthy"), width=0.55, teeth=6, tooth_depth=0.4)
DEMO_PLANTS = (
    _HEART,
    LeafStyle(("Piper", "Piper nigrum"), width=0.52, widest_at=0.38, veins=3, colour=(35, 95, 50)),
    _TOOTHED,
    replace(_TOOTHED, label=("Tomato", "leaf spot"), spots=(85, 55, 30)),
    LeafStyle(("Bamboo",), width=0.16, veins=0, colour=(115, 160, 65)),
)


def draw_photos(root: Path, styles: Sequence[LeafStyle], count: int, seed: int) -> None:
    """Fill a training folder with `count` photos of each style."""
    for number, style in enumerate(styles):
        folder = root.joinpath(*style.label)
        folder.mkdir(parents=True, exist_ok=True)
        for index in range(count):
            leaf = draw_leaf(style, np.random.default_rng([seed, number, index]))
            leaf.save(folder / f"drawn-{seed}-{index}.jpg", quality=92)


def draw_leaf(style: LeafStyle, rng: np.random.Generator) -> Image.Image:
    along = np.linspace(0, 1, 200)
    half = (
        style.width
        / 2
        * rng.uniform(0.88, 1.12)
        * np.sin(np.pi * along ** (np.log(0.5) / np.log(style.widest_at))).clip(0) ** 0.9
    )
    half *= 1 - style.tooth_depth * ((-along * style.teeth) % 1 if style.teeth else 0)
    edge = along - style.notch * np.sqrt(half / half.max()) * (1 - along) ** 3 * 2
    length, bend = CANVAS * rng.uniform(0.5, 0.72), rng.uniform(-0.3, 0.3)
    heading = np.exp(2j * np.pi * rng.random())
    centre = CANVAS * complex(*rng.uniform(0.44, 0.56, 2))

    def placed(x: Floats, y: Floats) -> list[tuple[float, float]]:
        points = centre + length * heading * (x - 0.45 + 1j * (y + bend * (x - 0.5) ** 2))
        return list(zip(points.real.tolist(), points.imag.tolist(), strict=True))

    green = np.array(style.colour) * rng.uniform(0.85, 1.15) + rng.normal(0, 5, 3)
    pale = tuple((green * 1.25 + 30).astype(int).tolist())
    image = Image.new("RGB", (CANVAS, CANVAS), SURFACES[rng.integers(len(SURFACES))])
    pen = ImageDraw.Draw(image)
    for _ in range(rng.integers(4, 14)):  # grit
        x, y, size = rng.uniform(0, CANVAS), rng.uniform(0, CANVAS), rng.uniform(4, 22)
        pen.ellipse((x, y, x + size, y + size * rng.uniform(0.5, 1)), (int(rng.integers(60, 200)),) * 3)
    pen.polygon(placed(np.r_[edge, edge[::-1]], np.r_[half, -half[::-1]]), tuple(green.astype(int).tolist()))
    pen.line(placed(np.linspace(-0.15, 0.96, 30), np.zeros(30)), pale, 4)
    for start in np.linspace(5, 140, style.veins).astype(int):
        reach = np.linspace(0, 1, 12)
        for side in (-1, 1):
            pen.line(placed(along[start] + 0.2 * reach**1.6, side * 0.75 * half[start + 40] * reach), pale, 2)
    for at in rng.integers(25, 175, rng.integers(9, 20) if style.spots else 0):
        ((x, y),) = placed(along[[at]], half[[at]] * rng.uniform(-0.7, 0.7))
        size = rng.uniform(5, 11)
        pen.ellipse((x - size, y - size, x + size, y + size), style.spots, (190, 180, 70), 2)
    return _photographed(image, rng)


def _photographed(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.6)).reduce(CANVAS // SIDE), np.float32)
    light = Image.fromarray(rng.normal(1, 0.09, (6, 6)).astype(np.float32)).resize(
        (SIDE, SIDE), Image.Resampling.BICUBIC
    )
    lit = pixels * np.asarray(light)[..., None] + rng.normal(0, rng.uniform(2, 6), (SIDE, SIDE, 1))
    return Image.fromarray(lit.clip(0, 255).astype(np.uint8))
