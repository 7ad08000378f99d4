"""Leaves of no species: a random outline and veins on a real leaf's texture. The photos hold too few shapes."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIDE = 384
POINTS = 720


def made_leaf(texture: Image.Image, rng: np.random.Generator) -> Image.Image:
    """In RGBA, with its stalk to the left."""
    edge = (_lobed if rng.random() < 0.25 else _entire)(rng)
    if rng.random() < 0.45:
        teeth = (np.abs(np.linspace(-1, 1, POINTS)) * rng.integers(5, 45)) % 1
        edge = edge.mean() + (edge - edge.mean()) * (1 - rng.uniform(0.01, 0.1) * teeth)
    stalk, bend = -rng.uniform(0, 0.45) * rng.random(), rng.normal(0, 0.15)
    reach = np.r_[edge, stalk]
    middle = complex(*((part.max() + part.min()) / 2 for part in (reach.real, reach.imag)))
    zoom = 0.9 * SIDE / max(np.ptp(reach.real), np.ptp(reach.imag))

    def placed(points: np.ndarray) -> list[tuple[float, float]]:
        points = (points - middle + 1j * bend * (points.real - 0.5) ** 2) * zoom + complex(SIDE, SIDE) / 2
        return list(zip(points.real.tolist(), points.imag.tolist(), strict=True))

    leaf = texture.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    colour = np.array(texture.resize((1, 1)).getpixel((0, 0))) * rng.uniform(0.7, 1.7) + rng.uniform(0, 25)
    pen, ink = ImageDraw.Draw(leaf, "RGBA"), (*colour.clip(0, 255).astype(int).tolist(), int(rng.integers(40, 230)))
    midrib, thickness = placed(np.linspace(stalk, 0.97 * edge.real.max(), 24) + 0j), int(rng.integers(2, 7))
    pen.line(midrib, ink, thickness)
    along, sweep = np.linspace(0, 1, 10), rng.uniform(0, 0.5) if rng.random() < 0.75 else 2
    for end in edge[np.linspace(20, POINTS - 21, 2 * rng.integers(2, 16)).astype(int)]:
        start = max(0, end.real - sweep)
        pen.line(placed(start + (end.real - start) * along**1.5 + 0.95j * end.imag * along), ink, 1 + thickness // 4)
    outline = Image.new("L", leaf.size)
    ImageDraw.Draw(outline).polygon(placed(edge), 255)
    ImageDraw.Draw(outline).line(midrib, 255, thickness + 2)
    leaf.putalpha(outline.filter(ImageFilter.BoxBlur(1)))
    return leaf.crop(outline.getbbox())


def _entire(rng: np.random.Generator) -> np.ndarray:
    """From a needle to a heart. As complex numbers, from the base round the tip and back."""
    along = (1 - np.cos(np.linspace(0, np.pi, POINTS // 2))) / 2
    swell = np.sin(np.pi * along ** (np.log(0.5) / np.log(rng.uniform(0.25, 0.65)))).clip(0)
    half = swell ** np.interp(along, (0, 1), (rng.uniform(0.4, 1.1), rng.uniform(0.4, 1.8)))
    width = rng.uniform(0.05, 0.55)
    notch = rng.uniform(0, 1.6) * width * (rng.random() < 0.4)
    side = along - notch * np.sqrt(half) * (1 - along) ** 3 + 1j * width * half
    return np.asarray(np.r_[side, side[::-1].real - 1j * rng.uniform(0.85, 1.15) * side[::-1].imag])


def _lobed(rng: np.random.Generator) -> np.ndarray:
    angle = np.linspace(-1, 1, POINTS)
    lobes = np.abs(np.sin(np.pi * angle * rng.choice([3, 5, 7, 9]) / 2)) ** rng.uniform(0.7, 3)
    radius = (1 - rng.uniform(0.15, 0.75) * lobes) * (1 - rng.uniform(0.3, 0.7) * angle**2) * (1 - angle**40)
    return np.asarray(radius * np.exp(-1j * angle * rng.uniform(2, 3)))
