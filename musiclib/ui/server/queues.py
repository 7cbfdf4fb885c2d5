"""Heavy work takes turns, which bounds its memory and leaves a core for everyone else."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from musiclib.ui.server.memory import make_room

HEAVY_JOB_MB = 140  # the most that a job within the pages' limits takes


class Queue:
    """One job at a time, each with ``need_mb`` of memory set aside."""

    def __init__(self, need_mb: float) -> None:
        self.need_mb = need_mb
        self._lock = threading.RLock()

    @contextmanager
    def turn(self, waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
        """Wait for a turn. ``waiting`` is called meanwhile, and may raise to give up."""
        while not self._lock.acquire(timeout=0.25):
            waiting()
        try:
            make_room(self.need_mb)
            yield
        finally:
            self._lock.release()


PROCESSOR = Queue(HEAVY_JOB_MB)
NETWORK = Queue(20)
