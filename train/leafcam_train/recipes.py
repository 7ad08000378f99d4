"""The recipes: settings of the one pipeline."""

from dataclasses import dataclass, replace

from leafcam.errors import LeafcamError
from leafcam_train.backbones import BACKBONES, DINOV2, INCEPTION, MOBILENET, VGG, Backbone
from leafcam_train.wutrf import Search, Settings


@dataclass(frozen=True)
class NetworkRecipe:
    name: str
    plant_backbone: Backbone
    kind_backbone: Backbone
    search: Search
    deep_cnn: bool = False  # whether each stage also trains a network of its own
    weigh_photos: bool = True
    plant_tree_size: int = 1  # times the search's leaves, in stage 1


@dataclass(frozen=True)
class ShapeRecipe:
    """Outline and texture in the place of networks, and prototypes in the place of forests."""

    name: str = "shape"


Recipe = NetworkRecipe | ShapeRecipe

DISCRIMINANT_SEARCH = Search(
    Settings(components=512, shrinkage=0.3, extra_trees=True, max_features=0.3, min_samples_leaf=3, max_leaves=200),
    {
        "components": (256, 512, 768),
        "shrinkage": (0.1, 0.3, 0.5, 0.7),
        "max_features": (0.15, 0.3, 0.6),
        "min_samples_leaf": (1, 3, 10),
        "max_leaves": (150, 200, 300),
    },
    draws=9,
)
# It starts from the paper's plain forest. The LDA step is ours, and is used only where it wins the search.
PAPER_SEARCH = Search(
    Settings(),
    {
        "components": (96, 128, 192),
        "shrinkage": (None, 0.3),
        "max_features": (0.1, 0.2, 0.3),
        "min_samples_leaf": (1, 2, 4),
        "max_leaves": (150, 200, 300),
    },
    draws=9,
)
RECIPES = {
    recipe.name: recipe
    for recipe in (
        NetworkRecipe("field", DINOV2, DINOV2, DISCRIMINANT_SEARCH),
        NetworkRecipe("lite", MOBILENET, MOBILENET, DISCRIMINANT_SEARCH),
        NetworkRecipe("paper", INCEPTION, VGG, PAPER_SEARCH, deep_cnn=True),
    )
}


def choose_recipe(name: str, backbone: str | None = None) -> Recipe:
    if name == "shape":
        if backbone:
            raise LeafcamError("The shape recipe has no backbone", "Leave out --backbone, or choose another recipe")
        return ShapeRecipe()
    if backbone:
        return replace(RECIPES[name], plant_backbone=BACKBONES[backbone], kind_backbone=BACKBONES[backbone])
    return RECIPES[name]
