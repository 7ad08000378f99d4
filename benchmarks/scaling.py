"""Training's time and memory as the photos multiply, on Linux: python benchmarks/scaling.py PHOTOS 2000 20000"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

from leafcam.imaging.folders import files_under
from leafcam.imaging.photos import load_photo


def write_altered_copies(root: Path, count: int, folder: Path) -> None:
    photos, rng = [Path(path) for path in files_under(str(root))], np.random.default_rng(0)
    for number in range(count):
        source = photos[number * len(photos) // count]
        image = load_photo(source)
        box = np.tile(image.size, 2) * rng.uniform((0, 0, 0.8, 0.8), (0.2, 0.2, 1, 1))
        altered = image.crop(tuple(box)).transpose(Image.Transpose(number % len(Image.Transpose)))
        target = folder / source.parent.relative_to(root) / f"{number}.jpg"
        target.parent.mkdir(parents=True, exist_ok=True)
        ImageEnhance.Brightness(altered).enhance(rng.uniform(0.8, 1.2)).save(target, quality=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("counts", type=int, nargs="+")
    options = parser.parse_args()
    for count in options.counts:
        with tempfile.TemporaryDirectory() as folder:
            write_altered_copies(options.photos, count, Path(folder, "photos"))
            start = time.perf_counter()
            command = [sys.executable, "-m", "leafcam", "train", "photos", "-o", "model", "--recipe", "lite"]
            training = subprocess.Popen(command, cwd=folder, env=os.environ | {"LEAFCAM_CACHE": "cache"}, stdout=2)
            _, status, usage = os.wait4(training.pid, 0)
            if status:
                raise SystemExit(f"Training on {count} photos failed.")
            print(
                f"{count} photos: {time.perf_counter() - start:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of "
                f"processor time, {usage.ru_maxrss * 1024 / 1e9:.2f} GB at peak",
                flush=True,
            )


if __name__ == "__main__":
    main()
