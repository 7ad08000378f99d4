"""The models that tests share, each trained and converted on drawn leaves."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from helpers import NOISE, leafcam
from leafcam_train.data.drawn import DEMO_PLANTS, LeafStyle, draw_leaf, draw_photos
from leafcam_train.networks.backbones import BACKBONES, INCEPTION, VGG
from leafcam_train.pipeline.recipes import RECIPES

ONE_KIND = LeafStyle(("तुलसी <b>&", "healthy"), width=0.95, widest_at=0.6, teeth=14, colour=(150, 160, 40))
STYLES = (*DEMO_PLANTS, ONE_KIND)
NEW_KIND = replace(DEMO_PLANTS[2], label=("Tomato", "mildew"), spots=(240, 240, 235))
MAPLE = LeafStyle(("Maple",), 1.3, teeth=3, tooth_depth=0.7, colour=(110, 150, 40))


def drawn(style, seed):
    return draw_leaf(style, np.random.default_rng([5, seed]))


@dataclass
class Project:
    photos: Path
    test: Path
    model: Path
    bundle: Path
    train_output: str
    convert_output: str


def make_lite(root):
    """The lite recipe, trained and converted on drawn leaves."""
    photos, test, model, bundle = (root / name for name in ("photos", "test", "model", "lite.leafcam"))
    draw_photos(photos, STYLES, count=20, seed=0)
    draw_photos(test, STYLES, count=6, seed=1)
    trained = leafcam("train", photos, "-o", model, "--recipe", "lite")
    converted = leafcam("convert", model, "-o", bundle)
    return Project(photos, test, model, bundle, trained.out, converted.out)


def make_demo(root):
    """The default recipe, as `leafcam demo` runs it."""
    root = root / "demo"
    printed = leafcam("demo", "-o", root).out
    return Project(root / "photos", root / "new", root / "model", root / "demo.leafcam", printed, printed)


def make_shape(root):
    photos, test, model, bundle = (root / name for name in ("photos", "test", "model", "shape.leafcam"))
    draw_photos(photos, DEMO_PLANTS, count=20, seed=0)
    draw_photos(test, DEMO_PLANTS, count=6, seed=1)
    NOISE.save(photos / "Bamboo/thicket.png")
    trained = leafcam("train", photos, "-o", model, "--recipe", "shape")
    converted = leafcam("convert", model, "-o", bundle)
    return Project(photos, test, model, bundle, trained.err, converted.out)


def make_paper(root):
    """The paper's structure, 12 plants and 15 Piper species, on drawn leaves."""
    colours = [(40, 110, 45), (150, 175, 50), (50, 150, 140), (130, 60, 110), (200, 140, 40)]
    heart = DEMO_PLANTS[0]
    species = [
        replace(heart, label=("Piper", f"species {n + 1}"), colour=colours[n % 5], width=(0.5, 0.75, 1.0)[n // 5])
        for n in range(15)
    ]
    plants = [
        LeafStyle((f"plant {n + 2}",), (0.14, 0.5, 0.9)[n // 4], 0.6, (0, 5, 16)[n // 4], 0.4, colour=colours[n % 4])
        for n in range(11)
    ]
    photos, test, model, bundle = (root / name for name in ("photos", "test", "model", "paper.leafcam"))
    draw_photos(photos, species + plants, count=6, seed=0)
    draw_photos(test, species + plants, count=2, seed=1)
    inception, vgg = replace(INCEPTION, size=107), replace(VGG, size=64)
    with pytest.MonkeyPatch.context() as patch:
        # The same networks on fewer pixels, and a shorter schooling, take a tenth of the time.
        patch.setitem(BACKBONES, "inception", inception)
        patch.setitem(BACKBONES, "vgg", vgg)
        search = replace(RECIPES["paper"].search, choices={"shrinkage": (0.3,)})  # with and without the LDA step
        recipe = replace(RECIPES["paper"], plant_backbone=inception, kind_backbone=vgg, search=search)
        patch.setitem(RECIPES, "paper", recipe)
        patch.setattr("leafcam_train.networks.architectures.deep_cnn.MAX_EPOCHS", 8)
        patch.setattr("leafcam_train.pipeline.samples.RANGE_PHOTOS", 16)
        trained = leafcam("train", photos, "-o", model, "--recipe", "paper")
        converted = leafcam("convert", model, "-o", bundle)
    return Project(photos, test, model, bundle, trained.out, converted.out)
