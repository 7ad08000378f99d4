"""Do one job to many photos: in this process's threads, or on the workers of a Dask cluster."""

import itertools
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from leafcam.base.errors import LeafcamError

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH = 8  # photos that a killed worker costs
WAIT_SECONDS = 30
_cluster: ContextVar[Any] = ContextVar("cluster", default=None)


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within it, `spread` uses that scheduler's workers."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise LeafcamError("--scheduler needs Dask", 'In leafcam\'s folder, run: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, WAIT_SECONDS)
    except (OSError, ValueError) as error:
        raise LeafcamError(
            f"No Dask worker can be reached at {address} ({error})",
            "Start 'dask scheduler' there, and 'dask worker ADDRESS'",
        ) from None
    token = _cluster.set(client)
    try:
        with client:
            yield
    finally:
        _cluster.reset(token)


def is_on_cluster() -> bool:
    return _cluster.get() is not None


def spread(job: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """The results in order. `job` is called from many threads, and each worker unpickles it once."""
    if not (client := _cluster.get()):
        yield from in_threads(job, items, threads)
        return
    from distributed import WorkerPlugin

    # A plugin also reaches workers that join, or start again, later.
    plugin, name, rest = WorkerPlugin(), f"leafcam-{uuid.uuid4().hex}", iter(items)
    plugin.job = job
    client.register_plugin(plugin, name)
    try:
        batches = iter(lambda: list(itertools.islice(rest, BATCH)), [])
        ahead = 4 * sum(client.nthreads().values())
        for results in _in_order(partial(client.submit, _on_worker, name, pure=False), batches, ahead):
            yield from results
    finally:
        client.unregister_worker_plugin(name)


def in_threads(job: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """The results in order. The job must spend its time outside Python to gain by it."""
    with ThreadPoolExecutor(threads) as pool:
        yield from _in_order(lambda item: pool.submit(job, item), items, 2 * threads)


def _on_worker(name: str, batch: Sequence[Any]) -> list[Any]:
    from distributed import get_worker

    return list(map(get_worker().plugins[name].job, batch))


def _in_order(submit: Callable[[Item], Any], items: Iterable[Item], ahead: int) -> Iterator[Any]:
    """Only so many are under way, so that a million photos take no more memory than ten."""
    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
