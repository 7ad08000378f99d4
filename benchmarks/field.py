"""The field app's speed and memory, on Linux: python benchmarks/field.py NAME.leafcam PHOTOS"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import urllib.request
import uuid
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from leafcam import Identifier
from leafcam.imaging.folders import files_under
from leafcam.journal.database import FILE, Database
from leafcam.journal.store import Journal

RECORDS = 50_000
QUERIES = ("records", "records?before=100", "records?text=nowhere", "records?view=deleted", "labels")


def timed(url: str, method: str = "GET") -> tuple[float, Any]:
    start = time.perf_counter()
    with urllib.request.urlopen(urllib.request.Request(url, method=method, headers={"X-Leafcam": "1"})) as response:
        content = json.load(response)
    return 1000 * (time.perf_counter() - start), content


def megabytes(pid: int, field: str) -> float:
    """Of the process and its children together; shared libraries count for each."""
    children = [int(each) for path in Path(f"/proc/{pid}/task").glob("*/children") for each in path.read_text().split()]
    own = int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) * 1024 / 1e6
    return own + sum(megabytes(child, field) for child in children)


def shutter(url: str, bundle: Path, photos: list[str]) -> None:
    identifier, extras = Identifier(bundle), []
    for photo in photos:
        start = time.perf_counter()
        identifier.identify(photo)
        alone = 1000 * (time.perf_counter() - start)
        extras.append(timed(f"{url}api/capture", "POST")[0] - alone)
    slow = quantiles(extras, n=20)[-1]
    print(f"Shutter to saved answer, beyond identify: median {median(extras):.0f} ms, 95% {slow:.0f} ms")


def history(url: str, folder: Path) -> None:
    journal = Journal(Database(folder / FILE, durable=False))
    record = journal.history()[0]
    with journal.database.transaction():
        for _ in range(RECORDS - record.number):
            journal.add(replace(record, id=str(uuid.uuid4())), journal.thumbnail(record.id) or b"")
    for query in QUERIES:
        print(f"{query}, {RECORDS} records: {median(timed(f'{url}api/{query}')[0] for _ in range(5)):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("photos")
    parser.add_argument("--captures", type=int, default=5000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        settings = ("--model", str(options.bundle), "--data", folder, "--camera", f"files:{options.photos}")
        command = [sys.executable, "-m", "leafcam", "field", *settings, "--gps", "off", "--port", "0", "--json"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as app:
            assert app.stderr
            try:
                url = app.stderr.readline().split()[1]
                shutter(url, options.bundle, list(files_under(options.photos)))
                for capture in range(options.captures + 1):
                    timed(f"{url}api/capture", "POST")
                    if capture % 1000 == 0:
                        print(f"After {capture} more captures: {megabytes(app.pid, 'VmRSS'):.0f} MB")
                history(url, Path(folder))
                print(f"Peak memory: {megabytes(app.pid, 'VmHWM'):.0f} MB")
            finally:
                app.terminate()


if __name__ == "__main__":
    main()
