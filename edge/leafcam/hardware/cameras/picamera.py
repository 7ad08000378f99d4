"""A camera through the picamera2 library."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image

from leafcam.base.arrays import Pixels
from leafcam.hardware.cameras import BURST, CHECK_CABLE, CLOSE_OTHERS, CameraError, Frame

WAIT_SECONDS = 5
PREVIEW_WIDTH = 640
# libcamera names formats by their order in a little-endian word, so XBGR8888 is R, G, B in memory.
WANTED_FORMAT = "XBGR8888"
RED_FIRST, BLUE_FIRST = ("XBGR8888", "BGR888", "MJPEG"), ("XRGB8888", "RGB888")


class Picamera:
    name = "picamera2"

    def __init__(self) -> None:
        try:
            from libcamera import controls

            from picamera2 import Picamera2
        except ImportError as error:
            raise CameraError(
                f"picamera2 cannot be imported ({error})",
                "Install python3-picamera2 with apt, and make the venv with --system-site-packages",
            ) from None
        if not Picamera2.global_camera_info():
            raise CameraError("picamera2 finds no camera", CHECK_CABLE)
        try:
            self._camera = camera = Picamera2()
        except RuntimeError as error:
            raise CameraError(f"The camera is busy ({error.__cause__ or error})", CLOSE_OTHERS) from None

        # Focus starts fixed at a metre, which blurs a leaf. Setting a control that the camera lacks raises.
        close_focus = {"AfMode": controls.AfModeEnum.Continuous, "AfRange": controls.AfRangeEnum.Macro}
        shared = {"queue": False, "controls": {k: v for k, v in close_focus.items() if k in camera.camera_controls}}
        width, height = camera.sensor_resolution
        small = (PREVIEW_WIDTH, 2 * round(PREVIEW_WIDTH * height / width / 2))
        # Left to itself a small stream picks a cropped sensor mode, and the preview would not match the photo.
        whole_sensor = {"size": (width // 2, height // 2)}
        self._viewing = camera.create_preview_configuration(
            {"size": small, "format": WANTED_FORMAT}, raw=whole_sensor, **shared
        )
        self._still = camera.create_still_configuration({"format": WANTED_FORMAT}, **shared)
        camera.configure(self._viewing)
        camera.start()

    def preview(self) -> Frame:
        array = self._answered(self._camera.capture_array, "main")
        # libcamera may have swapped the format without a word.
        stream = self._camera.camera_configuration()["main"]
        return to_rgb(array, stream["format"], stream["size"][0])

    def burst(self) -> Iterator[Frame]:
        self._answered(self._camera.switch_mode, self._still)
        for _ in range(BURST):
            yield self.preview()
        self._answered(self._camera.switch_mode, self._viewing)

    def close(self) -> None:
        self._camera.close()

    def _answered(self, call: Any, argument: object) -> Any:
        try:
            return call(argument, wait=WAIT_SECONDS)
        except TimeoutError:
            self._camera.cancel_all_and_flush()
            raise CameraError("The camera gives no frames", CHECK_CABLE) from None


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
