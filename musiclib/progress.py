"""The progress of long jobs: callbacks that may stop them, and a bar on the terminal.

A job's callback is kept in a context variable, so a loop at any depth can call ``checkpoint``
without every function between passing it along. Each thread has its own.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

# Called with the fraction done, from 0 to 1. An exception from it stops the job.
Progress = Callable[[float], object]

_T = TypeVar("_T")

_callback: ContextVar[Callable[[], object]] = ContextVar("callback", default=lambda: None)


def checkpoint() -> None:
    """Call the running job's callback, which may stop the job by raising an exception."""
    _callback.get()()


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
    outer, done = _callback.get(), 0.0

    def advance(fraction: float) -> None:
        nonlocal done
        done = max(done, fraction)
        checkpoint()

    token = _callback.set(outer if progress is None else lambda: progress(done))
    try:
        yield advance
        advance(1.0)
    finally:
        _callback.reset(token)


def progress_bar(
    items: Iterable[Any] | None = None, *, show: bool = True, **options: Any
) -> "tqdm":
    """Make a progress bar on standard error that stays out of logs and pipes.

    Parameters
    ----------
    items : iterable, optional
        What to iterate over. Without it, call the bar's ``update``.
    show : bool
        False hides the bar on a terminal too.
    **options
        For ``tqdm``, such as ``total`` and ``unit``. A job under half a second shows no bar.

    Returns
    -------
    tqdm
        A hidden bar does not count, so do not rely on its ``n``.
    """
    from tqdm import tqdm

    settings: dict[str, Any] = {"delay": 0.5, "disable": None if show else True} | options
    return tqdm(items, **settings)


def above_progress_bar() -> AbstractContextManager:
    """Lift any progress bar off the terminal while the ``with`` block prints."""
    from tqdm import tqdm

    return tqdm.external_write_mode(nolock=True)
