"""Kill leafcam at random moments, and count what is lost: python benchmarks/kills.py [KILLS]

A quarter of the kills each fall among captures, edits, a merge and a migration. Whatever leafcam had confirmed
before a kill must be there after it. A kill is no power cut: the system still writes what it was given.
"""

import argparse
import contextlib
import http.client
import json
import multiprocessing
import os
import random
import shutil
import sqlite3
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO

import leafcam.cli
from leafcam.journal.database import FILE
from leafcam.journal.opening import reading
from leafcam.journal.record import Record

RELEASED = Path(__file__).parents[1] / "tests/released/0.1.0"
FORKS = multiprocessing.get_context("forkserver")
RNG = random.Random(0)


def _command(arguments: list[str], output: Connection) -> None:
    sys.stdout = sys.stderr = os.fdopen(output.fileno(), "w")
    leafcam.cli.main(arguments)


@contextmanager
def started(*arguments: object) -> Iterator[tuple[Callable[[], None], IO[str]]]:
    """Yields what kills it, and its output."""
    lines, output = FORKS.Pipe(duplex=False)
    process = FORKS.Process(target=_command, args=(list(map(str, arguments)), output))
    process.start()
    output.close()
    with lines, os.fdopen(lines.fileno(), closefd=False) as text:
        yield process.kill, text
        process.join()


def app(data: Path, *options: object) -> contextlib.AbstractContextManager[tuple[Callable[[], None], IO[str]]]:
    settings = ("--model", RELEASED / "forest.leafcam", "--camera", f"files:{RELEASED / 'photos'}", "--gps", "off")
    return started("field", "--data", data, *settings, "--port", 0, "--json", *options)


def contents(folder: Path) -> dict[str, Record]:
    """The records that have all their photos, from a journal that is sound."""
    with reading(folder, folder.parent) as journal:
        journal.database.verify()
        return {each.id: each for each in journal.with_the_bin() if all(map(journal.photo, each.photos))}


def capturing(data: Path) -> tuple[int, int]:
    with app(data, "--every", 0) as (kill, output):
        lines = [output.readline(), output.readline()]
        time.sleep(RNG.uniform(0, 0.05))
        kill()
        printed = [json.loads(line) for line in [*lines, *output] if line.startswith("{") and line.endswith("\n")]
    kept = {json.dumps(record.as_dict()) for record in contents(data).values()}
    return len(printed), sum(json.dumps(record) not in kept for record in printed)


def editing(data: Path) -> tuple[int, int]:
    records, confirmed = list(contents(data)), {}
    with app(data) as (kill, output), contextlib.suppress(OSError, http.client.HTTPException):
        connection = http.client.HTTPConnection(output.readline().split("/")[2])
        threading.Timer(RNG.uniform(0.01, 0.1), kill).start()
        for record in RNG.sample(records, len(records)):
            note, headers = uuid.uuid4().hex, {"X-Leafcam": "1", "Content-Type": "application/json"}
            connection.request("PATCH", f"/api/records/{record}", json.dumps({"note": note}), headers)
            confirmed[record] = json.load(connection.getresponse())["note"]
    after = contents(data)
    return len(confirmed), sum(record not in after or after[record].note != note for record, note in confirmed.items())


def merging(source: Path, old: Path, seconds: list[float]) -> tuple[int, int]:
    """Into a copy of `old`, which is migrated first. It must keep what it had, and gain the rest on a rerun."""
    target = old.with_name("target")
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(old, target)
    source = target if source == old else source
    before = contents(old)
    with started("merge", source, "-o", target) as (kill, _):
        time.sleep(RNG.uniform(0, max(seconds)))
        kill()
    after = contents(target)
    lost = sum(after.get(key) != record for key, record in before.items())
    start = time.perf_counter()
    with started("merge", source, "-o", target) as (_, output):
        output.read()
    seconds.append(min(time.perf_counter() - start, 0.5))
    wanted, after = contents(source), contents(target)
    lost += sum(key not in after or replace(after[key], number=each.number) != each for key, each in wanted.items())
    return len(before | wanted), lost


def format_1_journal(folder: Path, copies: int) -> Path:
    shutil.copytree(RELEASED / "journal", folder, ignore=shutil.ignore_patterns("models"))
    with closing(sqlite3.connect(folder / FILE)) as database, database:
        for _, _, *values in database.execute("SELECT * FROM records").fetchall() * copies:
            database.execute(f"INSERT INTO records VALUES (NULL, ?{', ?' * len(values)})", (str(uuid.uuid4()), *values))
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kills", type=int, nargs="?", default=1000)
    each = parser.parse_args().kills // 4
    FORKS.set_forkserver_preload(["__main__", "leafcam.field.web.app", "ai_edge_litert.interpreter"])
    with tempfile.TemporaryDirectory() as name:
        data, unit = Path(name, "data"), Path(name, "unit")
        while not unit.exists() or len(contents(unit)) < 30:
            capturing(unit)
        small, large = format_1_journal(Path(name, "small"), 0), format_1_journal(Path(name, "large"), 20)
        jobs = {
            "capture": partial(capturing, data),
            "edit": partial(editing, unit),
            "merge": partial(merging, unit, small, [0.02]),
            "migration": partial(merging, large, large, [0.02]),
        }
        for title, job in jobs.items():
            checked, lost = map(sum, zip(*(job() for _ in range(each)), strict=True))
            print(f"{title}: {each} kills, {checked} records or edits checked, {lost} lost", flush=True)


if __name__ == "__main__":
    main()
