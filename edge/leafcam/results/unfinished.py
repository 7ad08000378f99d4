"""The answers of a long `identify` so far, from which a run that was stopped goes on."""

import contextlib
import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from leafcam.base.cache_folder import cache_folder
from leafcam.base.errors import PhotoError
from leafcam.base.terminal import warn
from leafcam.inference.answer import Answer

Result = Answer | PhotoError


def resuming(run: object, paths: Sequence[str], identify: Callable[[list[str]], Iterator[Result]]) -> Iterator[Result]:
    """A result for each path. `run` says all else that they depend on. A run that ends leaves nothing behind."""
    kept = cache_folder() / "identifying" / f"{hashlib.sha256(repr(run).encode()).hexdigest()}.jsonl"
    kept.parent.mkdir(parents=True, exist_ok=True)
    stamps, places, place = list(map(_stamp, paths)), {}, 0
    with kept.open("ab", buffering=0) as writing, kept.open("rb") as reading:
        for line in reading:
            with contextlib.suppress(ValueError):  # A kill may cut the last line short.
                places[json.loads(line)[0]] = place
            place += len(line)
        writing.write(b"\n")
        waiting = [path for path, stamp in zip(paths, stamps, strict=True) if stamp not in places]
        if done := len(paths) - len(waiting):
            warn(f"Going on from an earlier run, which answered {done} of these photos.")
        results = identify(waiting)
        for stamp in stamps:
            if stamp in places:
                reading.seek(places[stamp])
                yield Answer.from_dict(json.loads(reading.readline())[1])
                continue
            if isinstance(result := next(results), Answer):
                writing.write(f"{json.dumps([stamp, result.stored()])}\n".encode())
            yield result
        next(results, None)  # This lets it end, and release a cluster's workers.
    kept.unlink(missing_ok=True)


def _stamp(path: str) -> str:
    """It changes when the file does."""
    with contextlib.suppress(OSError):
        status = Path(path).stat()
        about = (Path(path).absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return hashlib.sha256(ascii(about).encode()).hexdigest()[:32]
    return ""
