from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from hypothesis import settings

from helpers import NOISE, leafcam
from leafcam import Identifier
from leafcam.bundle import read_bundle, write_bundle
from leafcam_train.backbones import BACKBONES, INCEPTION, VGG
from leafcam_train.drawn import DEMO_PLANTS, LeafStyle, draw_photos
from leafcam_train.recipes import RECIPES

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")

ONE_KIND = LeafStyle(("तुलसी <b>&", "healthy"), width=0.95, widest_at=0.6, teeth=14, colour=(150, 160, 40))
STYLES = (*DEMO_PLANTS, ONE_KIND)
NEW_KIND = replace(DEMO_PLANTS[2], label=("Tomato", "mildew"), spots=(240, 240, 235))


@dataclass
class Project:
    photos: Path
    test: Path
    model: Path
    bundle: Path
    train_output: str
    convert_output: str


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEAFCAM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def short_searches():
    with pytest.MonkeyPatch.context() as patch:
        for name, recipe in list(RECIPES.items()):
            patch.setitem(RECIPES, name, replace(recipe, search=replace(recipe.search, draws=1)))
        yield


@pytest.fixture(scope="session")
def lite(tmp_path_factory, private_cache, short_searches):
    """The lite recipe, trained and converted on drawn leaves."""
    root = tmp_path_factory.mktemp("lite")
    photos, test, model, bundle = (root / name for name in ("photos", "test", "model", "lite.leafcam"))
    draw_photos(photos, STYLES, count=20, seed=0)
    draw_photos(test, STYLES, count=6, seed=1)
    trained = leafcam("train", photos, "-o", model, "--recipe", "lite")
    converted = leafcam("convert", model, "-o", bundle)
    return Project(photos, test, model, bundle, trained.out, converted.out)


@pytest.fixture(scope="session")
def identifier(lite):
    return Identifier(lite.bundle)


@pytest.fixture(scope="session")
def demo(tmp_path_factory, private_cache, short_searches):
    """The default recipe, as `leafcam demo` runs it."""
    root = tmp_path_factory.mktemp("default") / "demo"
    printed = leafcam("demo", "-o", root).out
    return Project(root / "photos", root / "new", root / "model", root / "demo.leafcam", printed, printed)


@pytest.fixture(scope="session")
def shape(tmp_path_factory, private_cache):
    root = tmp_path_factory.mktemp("shape")
    photos, test, model, bundle = (root / name for name in ("photos", "test", "model", "shape.leafcam"))
    draw_photos(photos, DEMO_PLANTS, count=20, seed=0)
    draw_photos(test, DEMO_PLANTS, count=6, seed=1)
    NOISE.save(photos / "Bamboo/thicket.png")
    trained = leafcam("train", photos, "-o", model, "--recipe", "shape")
    converted = leafcam("convert", model, "-o", bundle)
    return Project(photos, test, model, bundle, trained.err, converted.out)


@pytest.fixture(scope="session")
def second_bundle(lite):
    """A bundle to update to."""
    bundle, path = read_bundle(lite.bundle), lite.bundle.with_name("second.leafcam")
    write_bundle(replace(bundle, model=replace(bundle.model, id="00000002")), path)
    return path


@pytest.fixture(scope="session")
def strange_photos(tmp_path_factory):
    root = tmp_path_factory.mktemp("strange")
    draw_photos(root, [NEW_KIND, LeafStyle(("Maple",), 1.3, teeth=3, tooth_depth=0.7, colour=(190, 50, 40))], 3, seed=2)
    return root


@pytest.fixture(scope="session")
def paper(tmp_path_factory, private_cache, short_searches):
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
    root = tmp_path_factory.mktemp("paper")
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
        patch.setattr("leafcam_train.networks.deep_cnn.MAX_EPOCHS", 8)
        patch.setattr("leafcam_train.training.RANGE_PHOTOS", 16)
        trained = leafcam("train", photos, "-o", model, "--recipe", "paper")
        converted = leafcam("convert", model, "-o", bundle)
    return Project(photos, test, model, bundle, trained.out, converted.out)
