"""Measure a bundle's time and memory on this machine."""

import subprocess
import sys
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafcam.bundle import read_bundle
from leafcam.decision import decide
from leafcam.evidence import gather
from leafcam.framing import choose_box
from leafcam.identifier import Identifier
from leafcam.model import Stage
from leafcam.photos import load_photo
from leafcam.quality import QUALITY_SIDE, measure_quality

# A child's ru_maxrss starts from its parent's, so the child reports its own high-water mark.
IDENTIFY = """
import pathlib, sys, leafcam.cli
status = leafcam.cli.main(sys.argv[1:])
print(*(path.read_text() for path in pathlib.Path("/proc/self").glob("status")))
sys.exit(status)
"""


class Time(NamedTuple):
    median_ms: float
    p95_ms: float


def cold_start(bundle: Path, photo: Path) -> tuple[float, float | None]:
    """The seconds that `identify` takes for one photo and, on Linux, its peak megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-c", IDENTIFY, "identify", str(photo), f"--model={bundle}", "--json"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    _, found, peak = output.rpartition("\nVmHWM:")
    return time.perf_counter() - start, int(peak.split()[0]) * 1024 / 1e6 if found else None


def forest_megabytes(bundle: Path) -> float:
    """Of every stage's forest and projection, compiled."""
    tracemalloc.start()
    stages = read_bundle(bundle).model.stages
    for stage in stages:
        stage.votes(stage.mean)
    loaded = tracemalloc.get_traced_memory()[0]
    del stages, stage
    freed = loaded - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return freed / 1e6


def time_steps(identifier: Identifier, photo: Path, runs: int) -> dict[str, Time]:
    """Each run times the photo step by step and then whole, so that ratios hold on a noisy machine."""
    model = identifier.model
    plant = identifier.identify(photo).best[0]
    stages = [model.plant_stage, *filter(None, [model.kind_stages.get(plant)])]
    sighting = identifier.look(photo)
    features = [sighting.features_for(stage) for stage in stages]
    evidence = gather(model, [sighting])
    networks = [identifier.networks[name] for name in sighting.features]
    times = defaultdict(list)

    @contextmanager
    def timed(step: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        times[step].append(1000 * (time.perf_counter() - start))

    for _ in range(runs):
        with timed("decode"):
            image = load_photo(photo)
        with timed("resize"):
            box = choose_box(image)
            views = {
                size: frame(image, box, size) for size, frame in {each.size: each.frame for each in networks}.items()
            }
        with timed("backbone"):
            for network in networks:
                network.features(views[network.size])
        with timed("projection"):
            points = list(map(Stage.project, stages, features))
        with timed("forest"):
            for stage, point in zip(stages, points, strict=True):
                stage.forest.votes(point)
        with timed("decision"):
            measure_quality(sighting.view(QUALITY_SIDE))
            model.gallery.familiarity(model.gallery.locate(sighting.features_of(stages[0].networks[0])), sighting.plant)
            decide(model, evidence)
        with timed("whole"):
            identifier.identify(photo)
    return {step: Time(*np.percentile(each, (50, 95)).tolist()) for step, each in times.items()}
