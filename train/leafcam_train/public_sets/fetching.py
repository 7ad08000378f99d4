"""Fetch a large file over a poor connection."""

import http.client
import ssl
import time
import urllib.error
import urllib.request
import zipfile
from pathlib import Path

from tqdm import tqdm

from leafcam.errors import LeafcamError
from leafcam.terminal import warn
from leafcam_train.progress import interval

PAUSES = (1, 3, 10, 30)  # seconds before each new try
TIMEOUT_SECONDS = 60
MAX_GB = 10
CHUNK = 2**20
WORTH_RETRYING = (408, 429, 500, 502, 503, 504)


def fetch(url: str, target: Path) -> None:
    """GitHub makes its archives afresh and serves no ranges, so each try starts from the beginning."""
    remedy = f"Check the connection, or fetch {url} another way and pass --archive FILE"
    for pause in (*PAUSES, None):
        try:
            return _fetch_once(url, target)
        except (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError, ssl.SSLError) as error:
            final = isinstance(error, urllib.error.HTTPError) and error.code not in WORTH_RETRYING
            if final or pause is None:
                raise LeafcamError(f"Cannot fetch {url} ({error})", remedy) from None
            warn(f"The download failed ({error}); trying again in {pause} s.")
            time.sleep(pause)
    return None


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
