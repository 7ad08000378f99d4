"""A folder of photos as a camera: each capture takes the next one, round and round."""

from collections.abc import Iterator
from pathlib import Path

from leafcam.base.errors import PhotoError
from leafcam.base.terminal import warn
from leafcam.hardware.cameras import CameraError, Frame
from leafcam.imaging.folders import files_under
from leafcam.imaging.photos import load_photo


class FilesCamera:
    name = "files"

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._waiting: list[str] = []

    def preview(self) -> Frame:
        if not self._waiting:
            self._waiting = list(files_under(self._folder))[::-1]
            return self._first_readable()
        try:
            return self._first_readable()
        except CameraError:  # Only the rest of this round was unreadable.
            return self.preview()

    def burst(self) -> Iterator[Frame]:
        frame = self.preview()
        self._waiting.pop()
        yield frame

    def close(self) -> None:
        self._waiting = []

    def _first_readable(self) -> bytes:
        while self._waiting:
            path = self._waiting[-1]
            try:
                load_photo(path)
            except PhotoError as error:
                warn(f"Skipped {self._waiting.pop()}: {error}")
            else:
                return Path(path).read_bytes()
        raise CameraError(f"There is no photo in {self._folder}", "Put some there")
