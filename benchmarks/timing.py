"""Timing a call or a command."""

import statistics
import subprocess
import sys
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


def run_command(*arguments: object) -> str:
    """Run ``musiclib`` in a new process, and return what it prints."""
    command = [sys.executable, "-m", "musiclib", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def run_python(code: str) -> str:
    """Run Python code in a new process, and return what it prints."""
    return subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    ).stdout
