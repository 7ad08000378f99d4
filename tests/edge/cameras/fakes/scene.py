"""What the stand-in cameras see: scene.png in $CAMERA, spoilt as the file `fault` there says."""

import os
from pathlib import Path

from PIL import Image, ImageFilter

FOLDER = Path(os.environ["CAMERA"])


def fault():
    return (FOLDER / "fault").read_text() if (FOLDER / "fault").exists() else None


def frame(size=None, shaken=False):
    image = Image.open(FOLDER / "scene.png").convert("RGB")
    image = image.resize(size) if size else image
    return image.filter(ImageFilter.GaussianBlur(4)) if shaken else image


def log(text):
    with (FOLDER / "log").open("a") as file:
        print(text, file=file)
