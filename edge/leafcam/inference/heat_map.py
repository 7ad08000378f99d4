"""Show which parts of a photo an answer rests on.

The projection is linear and the features end in an average over a grid, so each cell's push towards a
class can be read off, at the cost of one more pass through the network.
"""

from collections.abc import Mapping

import numpy as np
from PIL import Image

from leafcam.base.arrays import Floats
from leafcam.base.labels import Label
from leafcam.imaging.framing import Box
from leafcam.inference.sighting import Sighting
from leafcam.model import Model
from leafcam.model.extractor import Extractor, HasCells
from leafcam.model.stage import Stage

# From no weight to the most: red, green, blue, opacity. No green, which a leaf would hide.
RAMP = np.array([[0, 0, 20, 130], [130, 0, 160, 90], [255, 60, 40, 130], [255, 235, 60, 170]])
MAP_SIDE = 64


def relevance(model: Model, extractors: Mapping[str, Extractor], sighting: Sighting, label: Label) -> Floats:
    """A grid over the sighting's box, from 0 to 1, of support for the label's plant and kind."""
    steps = [(model.plant_stage, label[0])]
    if label[0] in model.kind_stages and len(label) > 1:
        steps.append((model.kind_stages[label[0]], label[1]))
    total = np.zeros((MAP_SIDE, MAP_SIDE), np.float32)
    for stage, name in steps:
        support = _support(stage, name, extractors[stage.extractors[0]], sighting)
        total += np.asarray(Image.fromarray(support).resize(total.shape, Image.Resampling.BICUBIC))
    return _to_unit(total)


def draw_heat(image: Image.Image, box: Box, heat: Floats) -> Image.Image:
    left, top, right, bottom = map(round, box)
    colours = np.stack([np.interp(heat, np.linspace(0, 1, len(RAMP)), channel) for channel in RAMP.T], axis=-1)
    patch = Image.fromarray(colours.astype(np.uint8)).resize((max(right - left, 1), max(bottom - top, 1)))
    overlay = Image.new("RGBA", image.size, tuple(RAMP[0].tolist()))
    overlay.paste(patch, (left, top))
    return Image.alpha_composite(image.convert("RGBA"), overlay).convert("RGB")


def _support(stage: Stage, name: str, network: Extractor, sighting: Sighting) -> Floats:
    assert isinstance(network, HasCells)
    values, attention = network.cells(sighting.view(network.size))
    end = len(sighting.features_of(stage.extractors[0]))
    tail = slice(end - values.shape[-1], end)
    push = (values - stage.mean[tail]) @ (stage.directions[stage.classes.index(name)] @ stage.projection[:, tail])
    # Attention has sharp peaks; its square root keeps the rest of the leaf in the picture.
    return _to_unit(push if attention is None else push * np.sqrt(attention))


def _to_unit(grid: Floats) -> Floats:
    return np.asarray(np.maximum(grid, 0) / max(grid.max(), 1e-12), np.float32)
