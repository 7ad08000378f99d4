"""A stage's prototypes and referee as named arrays."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from leafcam.shape import texture
from leafcam.shape.prototypes import Prototypes, Referee

BOXES = ("lows", "highs", "owners")
REFEREE = ("mean", "projection", "confused")


def pack(outlines: Prototypes, referee: Referee) -> dict[str, NDArray[Any]]:
    parts = (("outline", outlines, BOXES), ("texture", referee.prototypes, BOXES), ("texture", referee, REFEREE))
    return {f"{prefix}/{name}": getattr(part, name) for prefix, part, names in parts for name in names}


def unpack(array: Callable[[str], NDArray[Any]], classes: int, axes: int) -> tuple[Prototypes, Referee]:
    def prototypes(prefix: str, width: int) -> Prototypes:
        lows, highs, owners = (array(f"{prefix}/{name}") for name in BOXES)
        if not lows.shape == highs.shape == (len(owners), width) or owners.shape[1:] != (classes,):
            raise ValueError(f"its {prefix} prototypes do not fit its labels")
        return Prototypes(lows, highs, owners.astype(bool))

    mean, projection, confused = (array(f"texture/{name}") for name in REFEREE)
    if not mean.shape == projection.shape[1:] == (texture.WIDTH,) or confused.shape != (classes, classes):
        raise ValueError("its texture arrays do not fit its labels")
    referee = Referee(mean, projection, prototypes("texture", len(projection)), confused.astype(bool))
    return prototypes("outline", axes), referee
