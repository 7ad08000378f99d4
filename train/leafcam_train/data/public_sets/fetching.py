"""Fetch a large file over a poor connection."""

import http.client
import ssl
import urllib.error
import urllib.request
import zipfile
from pathlib import Path

import tenacity
from tqdm import tqdm

from leafcam.base.errors import LeafcamError
from leafcam.base.progress import interval
from leafcam.base.terminal import warn

PAUSES = (1, 3, 10, 30)  # seconds before each new try
TIMEOUT_SECONDS = 60
MAX_GB = 10
CHUNK = 2**20
WORTH_RETRYING = (408, 429, 500, 502, 503, 504)


NETWORK_ERRORS = (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError, ssl.SSLError)


def fetch(url: str, target: Path) -> None:
    """GitHub makes its archives afresh and serves no ranges, so each try starts from the beginning."""
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(len(PAUSES) + 1),
        wait=tenacity.wait_chain(*map(tenacity.wait_fixed, PAUSES)),
        before_sleep=_say_why,
        reraise=True,
    )
    try:
        retrying(_fetch_once, url, target)
    except NETWORK_ERRORS as error:
        raise LeafcamError(
            f"Cannot fetch {url} ({error})", f"Check the connection, or fetch {url} another way and pass --archive FILE"
        ) from None


def _may_pass(error: BaseException) -> bool:
    return (
        error.code in WORTH_RETRYING if isinstance(error, urllib.error.HTTPError) else isinstance(error, NETWORK_ERRORS)
    )


def _say_why(state: tenacity.RetryCallState) -> None:
    error = state.outcome and state.outcome.exception()
    warn(f"The download failed ({error}); trying again in {state.upcoming_sleep:.0f} s.")


def _fetch_once(url: str, target: Path) -> None:
    with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response, target.open("wb") as file:
        promised = response.length
        with tqdm(desc="Downloading", total=promised, unit="B", unit_scale=True, mininterval=interval()) as bar:
            while chunk := response.read(CHUNK):
                bar.update(file.write(chunk))
                if max(file.tell(), promised or 0) > MAX_GB * 10**9:
                    raise LeafcamError(f"{url} is over {MAX_GB} GB", "Check the address")
        if promised and file.tell() < promised:
            raise ConnectionError("it was cut short")
    if not zipfile.is_zipfile(target):
        raise ConnectionError("what came is no whole zip file")
