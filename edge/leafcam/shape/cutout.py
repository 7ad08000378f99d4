"""Cut a single leaf out of a plain ground."""

import numpy as np
from PIL import Image, ImageFilter

from leafcam.base.arrays import Floats, Mask, Pixels
from leafcam.imaging.framing import Box
from leafcam.imaging.leaf_finder import OPPONENTS, contrast_with_border
from leafcam.shape.contour import largest_region

SIDE = 512  # of the copy that is segmented, at most
COARSE_SIDE = 64
MIN_CONTRAST = 5.0  # in standard deviations of the ground's colour
MIN_AREA = 0.005  # of the photo
MIN_SHARE_OF_FOREGROUND = 0.8
MAX_SHARE_OF_BORDER = 0.1
MAX_ELONGATION = 8  # the cut-out's longer side, over its `size`
NO_LEAF = np.zeros((1, 1, 4), np.uint8)


def cut_out(image: Image.Image, box: Box, size: int) -> Pixels:
    """The leaf in RGBA, with its proportions kept and the area of a square of side `size`; or NO_LEAF."""
    leaf = lone_leaf(image)
    if leaf is None:
        return NO_LEAF
    alpha = Image.fromarray((255 * leaf).astype(np.uint8))
    left, top, right, bottom = alpha.getbbox() or (0, 0, 1, 1)
    zoom = min(size / np.count_nonzero(leaf > 0.5) ** 0.5, MAX_ELONGATION * size / max(right - left, bottom - top))
    extent = (max(round((right - left) * zoom), 1), max(round((bottom - top) * zoom), 1))
    across, down = image.width / alpha.width, image.height / alpha.height
    where = (left * across, top * down, min(right * across, image.width), min(bottom * down, image.height))
    cut = image.resize(extent, Image.Resampling.BILINEAR, box=where)
    cut.putalpha(alpha.resize(extent, Image.Resampling.BILINEAR, box=(left, top, right, bottom)))
    return np.asarray(cut)


def lone_leaf(image: Image.Image) -> Floats | None:
    """How much of each pixel of a small copy is leaf. None unless one thing lies whole on a plain ground."""
    cover = foreground(image)
    if cover is None:
        return None
    _, leaf = largest_region(cover > 0.5)
    area = np.count_nonzero(leaf)
    alone = np.count_nonzero(leaf & (cover > 0.5)) >= MIN_SHARE_OF_FOREGROUND * np.count_nonzero(cover > 0.5)
    if not alone or area < MIN_AREA * leaf.size or _border(leaf).mean() > MAX_SHARE_OF_BORDER:
        return None
    # The edge keeps its part-covered pixels, which place it to a fraction of one.
    near = np.asarray(Image.fromarray(leaf).convert("L").filter(ImageFilter.BoxBlur(1)))
    return np.where(near == 255, np.float32(1), cover * (near > 0))


def foreground(image: Image.Image) -> Floats | None:
    """How much of each pixel of a small copy is not ground. None where nothing stands out from a plain ground."""
    shrink = min(SIDE / max(image.size), 1)
    small = image.resize(
        (max(round(image.width * shrink), 1), max(round(image.height * shrink), 1)), Image.Resampling.BOX
    )
    coarse = np.asarray(small.resize((COARSE_SIDE,) * 2, Image.Resampling.NEAREST), np.float32)
    colours, border = coarse.reshape(-1, 3) @ OPPONENTS.T, _border(coarse) @ OPPONENTS.T
    # A stalk or a shadow may cross the border, so its oddest fifth is not taken for ground.
    oddness = np.abs(border - np.median(border, axis=0)).sum(axis=1)
    ground = border[oddness <= np.quantile(oddness, 0.8)]
    contrast = contrast_with_border(colours, ground)
    peak = float(np.quantile(contrast, 1 - MIN_AREA / 2))
    if peak < MIN_CONTRAST:
        return None
    thing = colours[contrast > max(MIN_CONTRAST, peak / 3) - 1e-3]
    # One number for each pixel: 0 at the ground's colour, 1 at the thing's.
    towards = np.median(thing, axis=0) - ground.mean(axis=0)
    towards /= towards @ towards + 1e-6
    weights = (*(towards @ OPPONENTS * 128).tolist(), 64 - 128 * float(ground.mean(axis=0) @ towards))
    cover = np.clip((np.asarray(small.convert("L", weights), np.float32) - 64) / 128 * 2 - 0.4, 0, 1)
    return cover if (cover > 0.5).any() else None


def _border(pixels: Floats | Mask) -> Floats:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]).astype(np.float32)
