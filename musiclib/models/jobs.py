"""Long jobs: reporting their progress, and sharing their results between threads.

A job's callback is kept in a context variable, so a loop at any depth can call ``checkpoint``
without every function between passing it along. Each thread has its own.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Progress = Callable[[float], object]

_T = TypeVar("_T")

_heartbeat: ContextVar[Callable[[], object]] = ContextVar("heartbeat", default=lambda: None)


def checkpoint() -> None:
    """Call the running job's callback, which may stop the job by raising an exception."""
    _heartbeat.get()()


def with_checkpoints(items: Iterable[_T]) -> Iterator[_T]:
    """The items, with a checkpoint before each."""
    for item in items:
        checkpoint()
        yield item


@contextmanager
def reporting(progress: Progress | None) -> Iterator[Progress]:
    """Run a job, and yield the function that it calls with the fraction done.

    ``progress`` gets the highest fraction so far, then and at every checkpoint. Without one,
    checkpoints still reach the job that this one is part of.
    """
    outer, done = _heartbeat.get(), 0.0

    def advance(fraction: float) -> None:
        nonlocal done
        done = max(done, fraction)
        checkpoint()

    token = _heartbeat.set(outer if progress is None else lambda: progress(done))
    try:
        yield advance
        advance(1.0)
    finally:
        _heartbeat.reset(token)


class Memo:
    """Results that are worked out when first needed.

    Only finished results are kept, so a stopped job leaves nothing half made. There is no lock,
    so no job waits for another; two threads may do the same work, and then share one result.
    """

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}

    def get(self, key: Hashable, work: Callable[[], _T]) -> _T:
        """The result kept under ``key``, or else that of ``work``."""
        if key not in self._results:
            self._results.setdefault(key, work())
        return self._results[key]
