"""Runs a driver in a process of its own, which can be killed: a loose cable can hang any camera call.

It reads one request a line. Each reply is a line of JSON, then as many bytes as that says.
"""

import faulthandler
import json
import os
import sys
from collections.abc import Iterable
from typing import IO

import numpy as np

from leafcam.base.errors import LeafcamError
from leafcam.hardware.cameras import CHECK_CABLE, Camera, CameraError, Frame
from leafcam.hardware.cameras.drivers import open_camera
from leafcam.imaging.photos import load_photo, to_jpeg

PREVIEW_SIDE = 640


def sharpest(frames: Iterable[Frame]) -> Frame:
    best = max(frames, key=_detail, default=None)
    if best is None:
        raise CameraError("The camera gives no frames", CHECK_CABLE)
    return best


def _detail(frame: Frame) -> float:
    grey = np.asarray(load_photo(frame).convert("L"), np.int16)
    return float(sum(np.square(np.diff(grey, axis=axis), dtype=np.float32).sum() for axis in (0, 1)))


def _serve(camera: Camera, request: str) -> bytes:
    if request == "preview":
        return to_jpeg(load_photo(camera.preview()), PREVIEW_SIDE, quality=70)
    frame = sharpest(camera.burst())
    return frame if isinstance(frame, bytes) else to_jpeg(frame, quality=93)


def _reply(pipe: IO[bytes], content: bytes = b"", **header: str) -> None:
    pipe.write(json.dumps({"length": len(content), **header}).encode() + b"\n" + content)
    pipe.flush()


def main(driver: str, deadline: float) -> None:
    # Camera libraries print; keep that out of the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    camera = None
    for line in sys.stdin:
        # If the app was killed, nobody else will end a hung call and free the camera.
        faulthandler.dump_traceback_later(2 * deadline, exit=True)
        try:
            camera = camera or open_camera(driver)
            _reply(replies, _serve(camera, line.strip()), driver=camera.name)
        except LeafcamError as error:
            _reply(replies, cause=error.cause, remedy=error.remedy)
        except BrokenPipeError:
            break
        except Exception as error:  # Whatever a camera library raises belongs on the page.
            _reply(replies, cause=f"The camera failed ({error!r})", remedy=CHECK_CABLE)
        faulthandler.cancel_dump_traceback_later()
    faulthandler.dump_traceback_later(deadline, exit=True)
    if camera:
        camera.close()
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
