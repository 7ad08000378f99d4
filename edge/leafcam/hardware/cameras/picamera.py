"""A camera through the picamera2 library."""

from collections.abc import Iterator
from typing import Any

from leafcam.hardware.cameras import BURST, CHECK_CABLE, CLOSE_OTHERS, CameraError, Frame
from leafcam.hardware.cameras.pixel_formats import to_rgb

WAIT_SECONDS = 5
PREVIEW_WIDTH = 640
# libcamera names formats by their order in a little-endian word, so XBGR8888 is R, G, B in memory.
WANTED_FORMAT = "XBGR8888"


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

        # Focus starts fixed at a metre, which blurs a leaf, and the macro range ends at 33 cm.
        focus = {"AfMode": controls.AfModeEnum.Continuous, "AfRange": controls.AfRangeEnum.Full}
        # Setting a control that the camera lacks raises.
        shared = {"queue": False, "controls": {k: v for k, v in focus.items() if k in camera.camera_controls}}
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
