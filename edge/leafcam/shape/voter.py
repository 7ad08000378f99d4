"""The outline votes first, and texture settles what outlines confuse."""

from dataclasses import dataclass
from functools import partial
from typing import Self

from leafcam.base.arrays import Floats
from leafcam.model.voter import FeaturesOf, Parts, Voter
from leafcam.shape import texture
from leafcam.shape.descriptors import TEXTURE
from leafcam.shape.prototypes import Prototypes, Referee

BOXES = ("lows", "highs", "owners")
REFEREE = ("mean", "projection", "confused")


@dataclass(frozen=True)
class ShapeVoter(Voter):
    MARK = "outline/lows"
    CONSULTS = (TEXTURE,)

    outlines: Prototypes
    referee: Referee

    def votes(self, point: Floats, consult: FeaturesOf | None = None) -> Floats:
        votes = self.outlines.votes(point)
        return self.referee.settle(votes, partial(consult, TEXTURE)) if consult else votes

    def stored(self) -> Parts:
        referee = self.referee
        parts = (
            ("outline", self.outlines, BOXES),
            ("texture", referee.prototypes, BOXES),
            ("texture", referee, REFEREE),
        )
        return {f"{prefix}/{name}": getattr(part, name) for prefix, part, names in parts for name in names}

    @classmethod
    def restored(cls, parts: Parts, classes: int, inputs: int) -> Self:
        def prototypes(prefix: str, width: int) -> Prototypes:
            lows, highs, owners = (parts[f"{prefix}/{name}"] for name in BOXES)
            if not lows.shape == highs.shape == (len(owners), width) or owners.shape[1:] != (classes,):
                raise ValueError(f"its {prefix} prototypes do not fit its labels")
            return Prototypes(lows, highs, owners.astype(bool))

        mean, projection, confused = (parts[f"texture/{name}"] for name in REFEREE)
        if not mean.shape == projection.shape[1:] == (texture.WIDTH,) or confused.shape != (classes, classes):
            raise ValueError("its texture arrays do not fit its labels")
        referee = Referee(mean, projection, prototypes("texture", len(projection)), confused.astype(bool))
        return cls(prototypes("outline", inputs), referee)
