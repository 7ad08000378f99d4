"""The driver on the real picamera2: colour order, size, time-out, recovery and reopening. See run.sh."""

import os
import sys
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image

from leafcam.hardware.cameras import CameraError, picamera
from leafcam.hardware.cameras.worker import sharpest

SIZE = (640, 480)
STRIPES = np.array([[200, 40, 40], [40, 200, 40], [40, 40, 200]], np.uint8)
CAMERA = """
"Virtual0":
  supported_formats: [{width: 640, height: 480}]
  frames: {path: "/scene.jpg"}
  model: "Virtual camera"
"""


def prepare():
    Image.fromarray(STRIPES[None]).resize(SIZE, Image.Resampling.NEAREST).save("/scene.jpg", quality=95)
    settings = Path("/usr/share/libcamera/pipeline/virtual/virtual.yaml")
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(CAMERA)

    # There is no display, no sensor and no DMA heap here.
    sys.modules["kms"] = sys.modules["pykms"] = mock.MagicMock()
    from picamera2.allocators import dmaallocator

    from picamera2 import Picamera2, dma_heap

    class MemoryHeap:
        def alloc(self, name, size):
            descriptor = os.memfd_create(name)
            os.ftruncate(descriptor, size)
            return dma_heap.UniqueFD(descriptor)

        def close(self):
            """Nothing is open."""

    Picamera2._get_raw_modes = lambda _: [{"format": "XBGR8888", "size": SIZE}]
    dmaallocator.DmaHeap = MemoryHeap
    dmaallocator.fcntl = mock.Mock(ioctl=lambda *_: 0)


def assert_stripes(image):
    assert image.size == SIZE, image.size
    found = np.asarray(image, int)[240, [100, 320, 540]]
    assert np.abs(found - STRIPES).max() < 40, found


def assert_refused(call, words):
    try:
        call()
    except CameraError as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"expected: {words}")


prepare()
camera = picamera.Picamera()
assert_stripes(camera.preview())
assert_stripes(sharpest(camera.burst()))
assert_stripes(camera.preview())
assert_refused(picamera.Picamera, "busy")

picamera.WAIT_SECONDS = 1
camera._camera.stop()  # Frames stop coming, as with a loose cable.
assert_refused(camera.preview, "no frames")
camera.close()

camera = picamera.Picamera()
assert_stripes(sharpest(camera.burst()))
camera.close()
print("The driver passes on the real picamera2.")
