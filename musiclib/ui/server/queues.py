"""Heavy work takes turns, which bounds its memory and leaves a core for everyone else."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from musiclib.ui.server.memory import MemoryFullError, make_room

USUAL_JOB_MB = 60
LARGEST_JOB_MB = 140  # the most that a job within the pages' limits takes
_GROWTH_MB = 15  # between two reports of progress
_PATIENCE_S = 5


class Queue:
    """One job at a time, first come first served, each with ``need_mb`` of memory set aside."""

    def __init__(self, need_mb: float) -> None:
        self.need_mb = need_mb
        self._threads: deque[int] = deque()  # The first has its turn, and may ask for it again.
        self._changed = threading.Condition()

    @contextmanager
    def turn(
        self, waiting: Callable[[], object] = lambda: None, *, is_large: bool = False
    ) -> Iterator[None]:
        """Wait for a turn. ``waiting`` is called meanwhile, and may raise to give up.

        Work that may need more than ``need_mb`` either says that it ``is_large``, or calls
        ``keep_room`` as it goes.
        """
        thread = threading.get_ident()
        with self._changed:
            is_nested = thread in self._threads
            if not is_nested:
                self._threads.append(thread)
        try:
            while not self._wait_until_first(thread):
                waiting()
            self._wait_for_room(LARGEST_JOB_MB if is_large else self.need_mb, waiting)
            yield
        finally:
            if not is_nested:
                with self._changed:
                    self._threads.remove(thread)
                    self._changed.notify_all()

    def _wait_for_room(self, need_mb: float, waiting: Callable[[], object]) -> None:
        """Memory may be short only while others' pages and sounds are being made."""
        for _ in range(_PATIENCE_S):
            with suppress(MemoryFullError):
                return make_room(need_mb)
            waiting()
            time.sleep(1)
        return make_room(need_mb)

    def _wait_until_first(self, thread: int) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._threads[0] == thread, timeout=0.25)


def keep_room() -> None:
    """Make room for a running job to grow, or stop it."""
    make_room(_GROWTH_MB)


PROCESSOR = Queue(USUAL_JOB_MB)
NETWORK = Queue(20)
