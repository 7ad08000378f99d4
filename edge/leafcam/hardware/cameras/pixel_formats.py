"""Turn a camera's raw frame into RGB."""

import numpy as np
from PIL import Image

from leafcam.base.arrays import Pixels
from leafcam.hardware.cameras import CameraError

RED_FIRST, BLUE_FIRST = ("XBGR8888", "BGR888", "MJPEG"), ("XRGB8888", "RGB888")


def to_rgb(array: Pixels, pixel_format: str, width: int) -> Image.Image:
    if pixel_format in RED_FIRST:
        return Image.fromarray(np.ascontiguousarray(array[:, :width, :3]))
    if pixel_format in BLUE_FIRST:
        return Image.fromarray(np.ascontiguousarray(array[:, :width, 2::-1]))
    if pixel_format == "YUYV":  # from USB cameras, in video range
        luma = (array[:, :width, 0].astype(np.float32) - 16) * 255 / 219
        chroma = (array[:, :width, 1].astype(np.float32) - 128) * 255 / 224 + 128
        planes = (luma, chroma[:, 0::2].repeat(2, axis=1), chroma[:, 1::2].repeat(2, axis=1))
        return Image.merge("YCbCr", [Image.fromarray(p.round().clip(0, 255).astype(np.uint8)) for p in planes]).convert(
            "RGB"
        )
    raise CameraError(f"The camera gives frames as {pixel_format}", "Use --camera rpicam, or another camera")
