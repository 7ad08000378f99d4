"""Choose a driver by name."""

from leafcam.hardware.cameras import CHECK_CABLE, Camera, CameraError
from leafcam.hardware.cameras.files import FilesCamera
from leafcam.hardware.cameras.picamera import Picamera
from leafcam.hardware.cameras.rpicam import RpicamCamera

REAL: dict[str, type[Camera]] = {"picamera2": Picamera, "rpicam": RpicamCamera}
FILES = "files:"


def require_driver(name: str) -> None:
    if name not in ("auto", *REAL) and not (name.startswith(FILES) and name != FILES):
        raise CameraError(f"There is no camera driver '{name}'", "Use auto, picamera2, rpicam or files:FOLDER")


def open_camera(name: str) -> Camera:
    require_driver(name)
    if name.startswith(FILES):
        return FilesCamera(name.removeprefix(FILES))
    if name in REAL:
        return REAL[name]()
    causes = []
    for driver in REAL.values():
        try:
            return driver()
        except CameraError as error:
            causes.append(error.cause)
    raise CameraError(f"No camera can be used: {'; '.join(causes)}", f"{CHECK_CABLE}, or use --camera files:FOLDER")
