"""Live within a small board's memory."""

import contextlib
import ctypes
import math
import platform
import re
from pathlib import Path

MEMINFO = Path("/proc/meminfo")
OWN_GROUP = Path("/proc/self/cgroup")
GROUPS = Path("/sys/fs/cgroup")
M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8


def return_freed_memory() -> None:
    """glibc would keep a heap for each of the server's threads, each as large as the largest photo that it saw."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_ARENA_MAX, 1)
        libc.mallopt(M_MMAP_THRESHOLD, 2**20)


def spare_bytes() -> float:
    """What can still be taken without swapping, under the board's size and any cap on this service."""
    limits = [math.inf]
    with contextlib.suppress(OSError, IndexError):
        limits.append(1024 * int(re.findall(r"MemAvailable: *(\d+)", MEMINFO.read_text())[0]))
    with contextlib.suppress(OSError, IndexError, ValueError):  # With no cap, its file says "max".
        group = GROUPS / re.findall("^0::/(.*)", OWN_GROUP.read_text(), re.MULTILINE)[0]
        held = int(re.findall(r"^anon (\d+)", (group / "memory.stat").read_text(), re.MULTILINE)[0])
        limits.append(int((group / "memory.max").read_text()) - held)
    return min(limits)


def trim_heap() -> None:
    """Give back the holes that a large photo or a model leaves."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
