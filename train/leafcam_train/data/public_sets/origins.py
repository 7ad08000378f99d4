"""Where each public set is, and what its folders mean."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from leafcam.base.labels import Label

# Both sets get the same plain names, so that they can be trained on together.
PLANTVILLAGE_PLANTS = {"Pepper,_bell": "Bell pepper", "Corn_(maize)": "Corn", "Cherry_(including_sour)": "Cherry"}
PLANTVILLAGE_KINDS = {
    "apple scab": "scab",
    "cedar apple rust": "rust",
    "common rust": "rust",
    "cercospora leaf spot gray leaf spot": "gray leaf spot",
    "esca (black measles)": "esca",
    "leaf blight (isariopsis leaf spot)": "isariopsis leaf spot",
    "haunglongbing (citrus greening)": "citrus greening",
    "spider mites two-spotted spider mite": "spider mites",
    "tomato mosaic virus": "mosaic virus",
    "tomato yellow leaf curl virus": "yellow leaf curl virus",
}
PLANTDOC_PLANTS = {"Bell_pepper": "Bell pepper", "Soyabean": "Soybean"}
PLANTDOC_KINDS = {
    "": "healthy",
    "spot": "bacterial spot",
    "gray spot": "gray leaf spot",
    "blight": "northern leaf blight",
    "septoria spot": "septoria leaf spot",
    "yellow virus": "yellow leaf curl virus",
    "mold": "leaf mold",
    "two spotted spider mites": "spider mites",
}
LEAF_MAP = "leaf-map.json"


@dataclass(frozen=True)
class Origin:
    url: str
    credit: str
    roots: tuple[str, ...]  # the folders that `train` and `evaluate` take
    place: Callable[[PurePosixPath], tuple[str, Label] | None]  # a member's root and label, if it is a wanted photo


def _plantvillage(member: PurePosixPath) -> tuple[str, Label] | None:
    if member.parts[-4:-2] != ("raw", "color") or "___" not in member.parent.name:
        return None
    plant, kind = member.parent.name.split("___", 1)
    kind = kind.replace("_", " ").strip().lower()
    return "", (PLANTVILLAGE_PLANTS.get(plant, plant), PLANTVILLAGE_KINDS.get(kind, kind))


def _plantdoc(member: PurePosixPath) -> tuple[str, Label] | None:
    split, (plant, *words) = member.parent.parent.name, member.parent.name.split(" ")
    if split not in ("train", "test") or "leaf" not in map(str.lower, words):
        return None
    kind = " ".join(word for word in map(str.lower, words) if word != "leaf")
    return split, (PLANTDOC_PLANTS.get(plant, plant.capitalize()), PLANTDOC_KINDS.get(kind, kind))


class LeafMap:
    """PlantVillage's record of which shots show one leaf."""

    def __init__(self, content: bytes) -> None:
        self._leaves: dict[str, list[str]] = json.loads(content)

    def specimen(self, member: PurePosixPath) -> str | None:
        leaves = self._leaves.get(shot_name(member).lower(), [])
        if len(leaves) > 1:  # Several classes share some shots' names.
            leaves = [leaf for leaf in leaves if leaf.startswith(f"{member.parent.name}:::")]
        return leaves[0] if leaves else None


def shot_name(member: PurePosixPath) -> str:
    """The camera's name for the photo, without the random id before it."""
    return re.sub(r"copy.*|\.(jpe?g|png)", "", member.name.rpartition("___")[2], flags=re.IGNORECASE).strip()


ORIGINS = {
    "plantvillage": Origin(
        "https://github.com/spMohanty/PlantVillage-Dataset/archive/refs/heads/master.zip",
        "PlantVillage: Hughes and Salathé 2015; Mohanty, Hughes and Salathé 2016. CC BY-SA 3.0.",
        ("",),
        _plantvillage,
    ),
    "plantdoc": Origin(
        "https://github.com/pratikkayal/PlantDoc-Dataset/archive/refs/heads/master.zip",
        "PlantDoc: Singh, Jain, Jain, Kayal, Kumawat and Batra 2020. CC BY 4.0.",
        ("train", "test"),
        _plantdoc,
    ),
}
