"""Time and memory of a bundle, on Linux: python benchmarks/speed.py NAME.leafcam PHOTOS"""

import argparse
import subprocess
import sys
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

from leafcam import Identifier
from leafcam.bundle import read_bundle
from leafcam.folders import files_under
from leafcam.runtime import LiteNetwork, core_count

# A child's ru_maxrss starts from its parent's, so the child reports its own high-water mark.
COMMAND = "import sys, leafcam.cli; leafcam.cli.main(sys.argv[1:]); print(open('/proc/self/status').read())"


def milliseconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - start)


def whole_command(bundle: Path, photo: str) -> tuple[float, float]:
    start = time.perf_counter()
    command = [sys.executable, "-c", COMMAND, "identify", photo, "--model", str(bundle)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - start, int(output.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def forest_megabytes(bundle: Path) -> float:
    tracemalloc.start()
    model = read_bundle(bundle).model
    for stage in model.stages:
        stage.votes(stage.mean)
    with_forests, _ = tracemalloc.get_traced_memory()
    gallery = model.gallery
    del model, stage
    freed = with_forests - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    del gallery
    return freed / 1e6


def per_photo(bundle: Path, photos: list[str], threads: int) -> dict[str, float]:
    """Each photo is timed whole and in parts, in turn, so that the ratio holds on a noisy machine."""
    identifier = Identifier(bundle, threads)
    model = identifier.model
    times = defaultdict(list)
    for photo in photos:
        plant = identifier.identify(photo).best[0]
        stages = [model.plant_stage, *filter(None, [model.kind_stages.get(plant)])]
        sighting = identifier.look(photo)
        points = [stage.project(sighting.features_for(stage)) for stage in stages]
        networks = [identifier.networks[name] for name in {name for stage in stages for name in stage.networks}]
        times["whole"].append(milliseconds(identifier.identify, photo))
        times["bare"].append(sum(milliseconds(n.interpreter.invoke) for n in networks if isinstance(n, LiteNetwork)))
        times["forests"].append(sum(milliseconds(s.forest.votes, p) for s, p in zip(stages, points, strict=True)))
    return {name: median(values) for name, values in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("photos")
    options = parser.parse_args()
    photos = list(files_under(options.photos))
    identifier = Identifier(options.bundle)
    two_stages = next((p for p in photos if identifier.identify(p).best[0] in identifier.model.kind_stages), photos[0])
    seconds, peaks = zip(*(whole_command(options.bundle, two_stages) for _ in range(5)), strict=True)
    print(f"Bundle: {options.bundle.stat().st_size / 1e6:.1f} MB")
    print(f"identify, one photo: {median(seconds):.2f} s from start, {max(peaks):.0f} MB at peak")
    print(f"All forests and projections, loaded: {forest_megabytes(options.bundle):.1f} MB")
    for threads in sorted({1, core_count()}):
        times = per_photo(options.bundle, photos, threads)
        print(
            f"{threads} threads, medians: {times['whole']:.1f} ms a photo, {times['whole'] / times['bare']:.2f} x "
            f"the bare networks ({times['bare']:.1f} ms); forests {times['forests']:.2f} ms"
        )


if __name__ == "__main__":
    main()
