"""Timing a call."""

import statistics
import time
from collections.abc import Callable


def seconds(job: Callable[[], object], *, repeats: int = 1) -> float:
    """The median wall time of ``job``."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)
