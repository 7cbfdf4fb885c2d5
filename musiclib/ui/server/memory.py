"""One memory budget for the whole server, measured as the process's resident memory."""

import ctypes
import gc
import math
import os
import platform
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakSet

import psutil

from musiclib.errors import MusiclibError
from musiclib.limits import MEGABYTE

Result = TypeVar("Result")

DEFAULT_BUDGET_MB = 690  # what Streamlit Community Cloud guarantees
LIGHT_JOB_MB = 50

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from glibc's malloc.h

_budget_mb = math.inf  # until a server starts
_caches: WeakSet["ResultCache"] = WeakSet()
_caches_lock = threading.Lock()


class MemoryFullError(MusiclibError):
    """There is no room for more work."""

    def __init__(self) -> None:
        super().__init__("The server's memory is full just now; try again in a few minutes.")


class ResultCache:
    """The latest result for each slot. All of it may be dropped to make room."""

    def __init__(self) -> None:
        self.results: dict[str, tuple[Hashable, Any]] = {}
        self.used_at = time.monotonic()
        with _caches_lock:
            _caches.add(self)

    def get(self, slot: str, key: Hashable, compute: Callable[[], Result]) -> Result:
        """``compute()``, unless this slot already holds its result for ``key``."""
        self.used_at = time.monotonic()
        kept = self.results.get(slot)
        if kept is None or kept[0] != key:
            make_room(LIGHT_JOB_MB)
            kept = self.results[slot] = (key, compute())
        return kept[1]


def start_budget() -> None:
    """Hold the process to ``MUSICLIB_MEMORY_MB``, and have glibc give freed memory back.

    Streamlit runs each rerun on a new thread. By default each gets its own pool, which stays as
    large as the largest song that was ever rendered in it.
    """
    global _budget_mb
    _budget_mb = float(os.environ.get("MUSICLIB_MEMORY_MB", DEFAULT_BUDGET_MB))
    if libc := _glibc():
        libc.mallopt(_M_MMAP_THRESHOLD, 1 << 20)
        libc.mallopt(_M_ARENA_MAX, 2)


def has_room(need_mb: float) -> bool:
    """Whether the server can take this much more memory as it stands."""
    return psutil.Process().memory_info().rss / MEGABYTE + need_mb <= _budget_mb


def make_room(need_mb: float) -> None:
    """Drop cached results, the idlest first, until ``need_mb`` is free, or refuse."""
    with _caches_lock:
        if not has_room(need_mb):
            _trim()
        while not has_room(need_mb):
            filled = sorted((e for e in _caches if e.results), key=lambda each: each.used_at)
            for cache in filled[: len(filled) // 2 + 1]:
                cache.results = {}
            return_freed_memory()
            if not filled and not has_room(need_mb):
                raise MemoryFullError


def return_freed_memory() -> None:
    """Collect garbage, and hand what is free back to the system.

    What survives is left out of automatic collections until the next call. A full one would
    otherwise stop every page for over 100 ms.
    """
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    _trim()


def _trim() -> None:
    if libc := _glibc():
        libc.malloc_trim(0)


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
