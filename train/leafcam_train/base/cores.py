"""Spread independent work over the processor's cores."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from leafcam.base.arrays import Floats
from leafcam.inference.runtime import core_count

Given = TypeVar("Given")
Result = TypeVar("Result")

MAX_FITS = 4
FITS_BYTES = 1.5 * 10**9


@contextmanager
def one_thread_each() -> Iterator[None]:
    """BLAS's own threads spin while they wait, which on matrices of our size costs more than they gain.

    With one each, a fit also comes out the same on any number of cores.
    """
    from sklearn.exceptions import ConvergenceWarning

    # Filters are shared between threads, so they are set out here. No softmax of ours needs its last digits.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


def fits_at_once(features: Floats) -> int:
    """Each holds two copies of the features, so a large set is fitted one fold at a time."""
    return max(1, min(MAX_FITS, int(FITS_BYTES / (2 * features.nbytes + 1))))


def side_by_side(work: Callable[[Given], Result], items: Iterable[Given], most: int = MAX_FITS) -> Iterator[Result]:
    """The results in order. The work must spend its time outside Python."""
    yield from Parallel(
        min(core_count(), most), prefer="threads", return_as="generator", pre_dispatch="n_jobs", batch_size=1
    )(map(delayed(work), items))
