"""Keeping a shared server's memory close to what it really uses."""

import ctypes
import platform
from functools import cache

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from glibc's malloc.h


@cache
def return_freed_memory() -> None:
    """Have glibc give large blocks back when they are freed, and share its pools between threads.

    Streamlit runs each rerun on a new thread. By default each gets its own pool, which stays as
    large as the largest song that was ever rendered in it.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 1 << 20)
        libc.mallopt(_M_ARENA_MAX, 2)
