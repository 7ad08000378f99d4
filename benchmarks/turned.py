"""Scans as they lie and turned at random: python benchmarks/turned.py NAME.leafcam LABELLED_SCANS"""

import argparse
import time
from pathlib import Path

import numpy as np
from PIL import Image

from leafcam import Identifier
from leafcam.imaging.photos import load_photo, to_jpeg
from leafcam_train.base.metrics import share, share_text
from leafcam_train.data.dataset import read_dataset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("scans", type=Path)
    options = parser.parse_args()
    identifier, scans, rng = (
        Identifier(options.bundle, 1),
        read_dataset([options.scans]).photos,
        np.random.default_rng(0),
    )

    def turned(path: Path) -> bytes:
        image = load_photo(path).rotate(rng.uniform(0, 360), Image.Resampling.BICUBIC, expand=True, fillcolor="white")
        return to_jpeg(image, quality=90)

    for title, read in (("As they lie", Path.read_bytes), ("Turned", turned)):
        right, textured, times = [], [], []
        for scan in scans:
            content, start = read(scan.path), time.perf_counter()
            sighting = identifier.look(content)
            right.append(identifier.answer([sighting]).best == scan.label)
            times.append(1000 * (time.perf_counter() - start))
            textured.append("texture" in sighting.features)
        median, slow = np.percentile(times, (50, 95))
        print(f"{title}: {share_text(share(right))}, texture for {np.mean(textured):.0%}, {median:.1f} / {slow:.1f} ms")


if __name__ == "__main__":
    main()
