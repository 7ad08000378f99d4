"""Trace the outline of a region in a mask."""

import numpy as np
from PIL import Image, ImageDraw

from leafcam.base.arrays import Integers, Mask

MAX_REGIONS = 8


def largest_region(mask: Mask) -> tuple[Integers, Mask]:
    """The outline, as rows of x and y, and all that it encloses. The mask must not be empty."""
    remaining, largest = mask.copy(), (np.empty((0, 2), int), np.zeros_like(mask))
    for _ in range(MAX_REGIONS):
        # The fullest row is likelier to cross the leaf than a speck.
        row = int(np.count_nonzero(remaining, axis=1).argmax())
        outline = _trace(remaining, row, int(remaining[row].argmax()))
        canvas = Image.new("1", mask.shape[::-1])
        ImageDraw.Draw(canvas).polygon(np.r_[outline, outline[:1]].ravel().tolist(), fill=1, outline=1)
        region = np.asarray(canvas)
        largest = max(largest, (outline, region), key=lambda each: np.count_nonzero(each[1]))
        remaining &= ~region
        if np.count_nonzero(largest[1]) >= np.count_nonzero(remaining):
            break
    return largest


def _trace(mask: Mask, row: int, column: int) -> Integers:
    """Moore's walk, clockwise, from the first pixel of a row."""
    stride = mask.shape[1] + 2
    cells = np.pad(mask, 1).tobytes()
    steps = (-1, -stride - 1, -stride, -stride + 1, 1, stride + 1, stride, stride - 1)  # clockwise from the west
    turns = [[(turn % 8, steps[turn % 8]) for turn in range(first, first + 8)] for first in range(8)]
    at, first = (row + 1) * stride + column + 1, 0
    path: list[int] = []
    while True:
        for turn, step in turns[first]:
            if cells[at + step]:
                first = (turn + 6) % 8
                break
        else:
            path.append(at)  # a lone pixel
            break
        if len(path) > 1 and at == path[0] and at + step == path[1]:
            break
        path.append(at)
        at += step
    rows, columns = np.divmod(path, stride)
    return np.stack([columns - 1, rows - 1], axis=1)
