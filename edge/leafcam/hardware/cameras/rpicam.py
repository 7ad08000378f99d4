"""A camera through the rpicam-apps programs, which Pi OS Lite has in place of picamera2."""

import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from leafcam.hardware.cameras import BURST, CHECK_CABLE, CLOSE_OTHERS, CameraError, Frame

COMMON = ("--nopreview", "--autofocus-mode", "continuous", "--autofocus-range", "full")
# The stream ends by itself, so the camera rests when nobody watches.
STREAM = ("--codec", "mjpeg", "--timeout", "20000", "--framerate", "8", "--flush", "--output", "-")
PREVIEW_WIDTH = 640
FRAME_GAP_MS = 700
WAIT_SECONDS = 12
JPEG_END = b"\xff\xd9"


class RpicamCamera:
    name = "rpicam"

    def __init__(self) -> None:
        if not (shutil.which("rpicam-still") and shutil.which("rpicam-vid")):
            raise CameraError("rpicam-still and rpicam-vid are not installed", "Install rpicam-apps-lite with apt")
        sensor = re.search(r"\[(\d+)x(\d+)", _run("rpicam-still", "--list-cameras", check=False))
        if not sensor:
            raise CameraError("rpicam finds no camera", CHECK_CABLE)
        width, height = map(int, sensor.groups())
        small = ("--width", str(PREVIEW_WIDTH), "--height", str(2 * round(PREVIEW_WIDTH * height / width / 2)))
        # Left to itself a small stream picks a cropped sensor mode, and the preview would not match the photo.
        self._stream_command = ("rpicam-vid", *COMMON, *STREAM, *small, "--mode", f"{width // 2}:{height // 2}")
        self._stream: _Stream | None = None

    def preview(self) -> Frame:
        frame = self._stream.next_frame() if self._stream else None
        if frame is None:
            self.close()
            self._stream = _Stream(self._stream_command)
            frame = self._stream.next_frame()
            if frame is None:
                raise CameraError(f"rpicam-vid gives no frames ({self._stream.stop()})", CLOSE_OTHERS)
        return frame

    def burst(self) -> Iterator[Frame]:
        self.close()
        with tempfile.TemporaryDirectory() as folder:
            timing = ("--timelapse", str(FRAME_GAP_MS), "--timeout", str(FRAME_GAP_MS * (BURST + 2)))
            # Each frame waits for a focus scan to end, so a slow lens gives fewer frames and no blurred one.
            _run("rpicam-still", *COMMON, *timing, "--autofocus-on-capture", "--output", f"{folder}/%02d.jpg")
            yield from (path.read_bytes() for path in sorted(Path(folder).iterdir()))

    def close(self) -> None:
        if self._stream:
            self._stream.stop()
        self._stream = None


class _Stream:
    """Reads frames as they come and keeps the last, so that none waits in the pipe and grows stale."""

    def __init__(self, command: tuple[str, ...]) -> None:
        self._process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        self._arrived = threading.Condition()
        self._frame: bytes | None = None
        self._ended = False
        self._last_words = b""
        self._listener = threading.Thread(target=self._listen, args=[self._process.stderr], daemon=True)
        self._listener.start()
        threading.Thread(target=self._read, args=[self._process.stdout], daemon=True).start()

    def next_frame(self) -> bytes | None:
        with self._arrived:
            self._frame = None
            self._arrived.wait_for(lambda: self._frame or self._ended, WAIT_SECONDS / 2)
            return self._frame

    def stop(self) -> str:
        self._process.kill()
        self._process.wait()
        self._listener.join(1)
        return self._last_words.decode(errors="replace").strip()

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                self._last_words = line

    def _read(self, pipe: IO[bytes]) -> None:
        pending = b""
        with pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                *frames, pending = (pending + chunk).split(JPEG_END)
                if frames:
                    with self._arrived:
                        self._frame = frames[-1] + JPEG_END
                        self._arrived.notify()
        with self._arrived:
            self._ended = True
            self._arrived.notify()


def _run(*command: str, check: bool = True) -> str:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=WAIT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise CameraError(f"{command[0]} hangs", CHECK_CABLE) from None
    if check and done.returncode:
        last_words = done.stderr.strip().rpartition("\n")[2]
        raise CameraError(f"{command[0]} failed ({last_words})", CLOSE_OTHERS)
    return done.stdout + done.stderr
