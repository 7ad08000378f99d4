"""Where a workstation keeps what it can make or fetch again."""

import os
from pathlib import Path


def cache_folder() -> Path:
    from platformdirs import user_cache_path  # Most commands need no cache, and start sooner without it.

    return Path(os.environ.get("LEAFCAM_CACHE") or user_cache_path("leafcam"))
