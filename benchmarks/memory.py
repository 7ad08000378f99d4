"""The app's peak memory through a day's work: python benchmarks/memory.py BUNDLE PHOTOS [--under COMMAND]

PHOTOS is a folder of leaves of one plant. For a real cap: --under "systemd-run --user --scope -p MemoryMax=300M"
"""

import argparse
import io
import json
import re
import shlex
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pillow_heif
from PIL import Image


def enlarged(photo: Path, size: tuple[int, int], kind: str) -> bytes:
    image, file = Image.open(photo).convert("RGB").resize(size), io.BytesIO()
    # Phones cut a HEIC picture into tiles, and put sensor noise into a JPEG.
    if kind == "HEIF":
        image.save(file, kind, quality=60, tile_size=512, enc_params={"preset": "ultrafast"})
    else:
        Image.blend(image, Image.effect_noise(size, 60).convert("RGB"), 0.1).save(file, kind, quality=92)
    return file.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--under", type=shlex.split, default=[], metavar="COMMAND")
    options = parser.parse_args()
    pillow_heif.register_heif_opener()
    photos = sorted(options.photos.glob("*.jp*g"))
    jpeg, heic = enlarged(photos[0], (8160, 6144), "JPEG"), enlarged(photos[1], (4032, 3024), "HEIF")
    with tempfile.TemporaryDirectory() as data:
        settings = ["--model", options.bundle, "--data", data, "--camera", f"files:{options.photos}", "--gps", "off"]
        command = [*options.under, sys.executable, "-m", "leafcam", "field", *settings, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            assert app.stdout
            try:
                a_day(app.stdout.readline().split()[1], app.pid, options.bundle, jpeg, heic)
            finally:
                app.terminate()


def a_day(url: str, pid: int, bundle: Path, jpeg: bytes, heic: bytes) -> None:
    def ask(path: str, body: bytes | None = b"", method: str | None = None) -> None:
        headers = {"X-Leafcam": "1", "Content-Type": "application/json"}
        try:
            urllib.request.urlopen(urllib.request.Request(f"{url}api/{path}", body, headers, method=method)).read()
        except urllib.error.HTTPError as error:
            print(f"  {path} was refused: {json.load(error)['error']}")

    def tell(name: str) -> None:
        status = Path(f"/proc/{pid}/status").read_text()
        peak, now = (int(re.findall(rf"{key}:\s*(\d+)", status)[0]) * 1024 / 1e6 for key in ("VmHWM", "VmRSS"))
        print(f"{name:38} peak {peak:4.0f} MB, after it {now:4.0f} MB")
        Path(f"/proc/{pid}/clear_refs").write_text("5")

    def two_phones(photo: bytes, count: int) -> None:
        with ThreadPoolExecutor(2) as phones:
            list(phones.map(lambda _: ask("upload", photo), range(count)))

    for _ in range(10):
        ask("capture")
    tell("Start, and 10 captures")
    two_phones(jpeg, 6)
    tell(f"6 JPEGs of 50 MP and {len(jpeg) / 1e6:.0f} MB, two at once")
    two_phones(heic, 10)
    tell("10 HEIC files of 12 MP, two at once")
    for _ in range(6):
        ask("taught/capture?plant=Taught")
    ask("taught", b'{"label": ["Taught"], "anyway": true}', "PUT")
    tell("Teaching")
    for name in ("csv", "backup", "report"):
        ask(f"export/{name}", None)
        tell(f"Export as {name}")
    for index in range(10):
        # A zip's last two bytes give the length of its comment, so this is another file with the same model.
        ask("model", bundle.read_bytes()[:-2] + b"\1\0" + str(index).encode())
        ask("capture")
    ask("model/roll-back")
    tell("10 model uploads and a roll-back")
    two_phones(heic, 4)
    tell("4 more HEIC files")


if __name__ == "__main__":
    main()
