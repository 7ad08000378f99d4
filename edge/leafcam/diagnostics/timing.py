"""Measure a bundle's time and memory on this machine."""

import subprocess
import sys
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafcam.bundle.archive import read_bundle
from leafcam.imaging.framing import choose_box
from leafcam.imaging.photos import load_photo
from leafcam.inference.decision import decide
from leafcam.inference.evidence import gather
from leafcam.inference.identifier import Identifier
from leafcam.model.forest import TranspiledForest

# A child's ru_maxrss starts from its parent's, so the child reports its own high-water mark.
RUN = """
import pathlib, sys, leafcam.cli
status = leafcam.cli.main(sys.argv[1:])
print(*(path.read_text() for path in pathlib.Path("/proc/self").glob("status")))
sys.exit(status)
"""


class Time(NamedTuple):
    median_ms: float
    p95_ms: float


def cold_start(bundle: Path, photo: Path) -> tuple[float, float | None]:
    return time_command(["identify", str(photo), f"--model={bundle}", "--json"])


def time_command(arguments: Sequence[str]) -> tuple[float, float | None]:
    """The seconds that a leafcam command takes and, on Linux, its peak megabytes."""
    start = time.perf_counter()
    output = subprocess.run([sys.executable, "-c", RUN, *arguments], capture_output=True, text=True, check=True).stdout
    _, found, peak = output.rpartition("\nVmHWM:")
    return time.perf_counter() - start, int(peak.split()[0]) * 1024 / 1e6 if found else None


def forest_megabytes(bundle: Path) -> float:
    """Of every stage's forest and projection, once all of it has been used."""
    tracemalloc.start()
    stages = read_bundle(bundle).model.stages
    for stage in stages:
        if isinstance(stage.voter, TranspiledForest):
            stage.voter.read_whole()
    loaded = tracemalloc.get_traced_memory()[0]
    del stages, stage
    freed = loaded - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return freed / 1e6


def time_steps(identifier: Identifier, photo: Path, runs: int) -> dict[str, Time]:
    """Each run times the photo step by step and then whole, so that ratios hold on a noisy machine."""
    model = identifier.model
    plant = identifier.identify(photo).best[0]
    stages = {each: model.stage_for(each) for each in (None, plant) if each is None or each in model.kind_stages}
    sighting = identifier.look(photo)
    votes = {each: sighting.votes_of(each) for each in stages}
    extractors = [identifier.extractors[name] for name in sighting.features]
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
            viewers = {each.size: each.view for each in extractors}
            views = {size: viewer(image, box, size) for size, viewer in viewers.items()}
        with timed("backbone"):
            for extractor in extractors:
                extractor.features(views[extractor.size])
        with timed("projection"):
            points = [stage.point_of(sighting.features_of) for stage in stages.values()]
        with timed("forest"):
            for stage, point in zip(stages.values(), points, strict=True):
                stage.voter.votes(point, sighting.features_of)
        with timed("decision"):
            decide(model, gather(model, [sighting.read(votes.__getitem__)]))
        with timed("whole"):
            identifier.identify(photo)
    return {step: Time(*np.percentile(each, (50, 95)).tolist()) for step, each in times.items()}
