"""A visitor's background jobs: reading uploads, downloading, training and scoring.

A job runs on its own thread, so a click does not interrupt it. It never touches the visitor's
store: its results wait until the page's own thread collects them.
"""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from musiclib.errors import MusiclibError
from musiclib.progress import Progress
from musiclib.ui.server.memory import MemoryFullError
from musiclib.ui.server.queues import PROCESSOR, Queue, keep_room

Result = TypeVar("Result")


class _InterruptedError(Exception):
    """The job was stopped, or its visitor is away."""


class Job(Generic[Result]):
    """``work`` yields results for ``take``, and errors that become messages.

    ``doing`` opens a sentence, as "Reading song.mid" does. ``work`` is given a function to call
    with its progress from 0 to 1, and is started again after an interruption.
    """

    def __init__(
        self,
        doing: str,
        work: Callable[[Progress], Iterable[Result | MusiclibError]],
        take: Callable[[Result], object],
        *,
        queue: Queue = PROCESSOR,
    ) -> None:
        self.doing, self.work, self.take, self.queue = doing, work, take, queue
        self.progress = 0.0
        self.is_waiting = False
        self.is_over = False
        self._results: deque[Result | MusiclibError] = deque()
        self._thread = threading.Thread()

    def run(self, is_present: Callable[[], bool], *, wait_s: float) -> None:
        """Start the job unless it is running or over, and wait up to ``wait_s`` for its end."""
        if not self._thread.is_alive() and not self.is_over:
            self._thread = threading.Thread(target=self._work, args=[is_present], daemon=True)
            self._thread.start()
        self._thread.join(wait_s)

    def collect(self, tell: Callable[[str], None]) -> None:
        """Take the results so far, and tell of the errors."""
        while self._results:
            if isinstance(result := self._results.popleft(), MusiclibError):
                tell(str(result))
                continue
            try:
                self.take(result)
            except MusiclibError as error:
                tell(str(error))

    def _work(self, is_present: Callable[[], bool]) -> None:
        def report(progress: float, *, is_waiting: bool = False) -> None:
            if self.is_over or not is_present():
                raise _InterruptedError
            if not is_waiting:
                keep_room()
            self.progress, self.is_waiting = progress, is_waiting

        try:
            with self.queue.turn(lambda: report(0, is_waiting=True)):
                report(0)
                for result in self.work(report):
                    self._results.append(result)
        except _InterruptedError:
            return
        except MemoryFullError:
            self._results.append(MusiclibError(f"{self.doing} was stopped. {MemoryFullError()}"))
        except MusiclibError as error:
            self._results.append(error)
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            self._results.append(MusiclibError(f"{self.doing} failed, through a fault of ours."))
        self.is_over = True


class Jobs:
    """One visitor's unfinished jobs, in order. They rest while the visitor is away."""

    def __init__(self, tell: Callable[[str], None], is_present: Callable[[], bool]) -> None:
        self.pending: list[Job] = []
        self._tell = tell
        self._is_present = is_present

    def add(self, job: Job) -> None:
        """Queue a job. It starts once the page has been drawn."""
        self.pending.append(job)

    def is_doing(self, doing: str) -> bool:
        """Whether a job of this description is still to finish."""
        return any(job.doing == doing for job in self.pending)

    def advance(self, *, wait_s: float) -> bool:
        """Run the first job of each queue, and collect its results. Returns whether one ended."""
        firsts = {job.queue: job for job in reversed(self.pending)}.values()
        count = len(self.pending)
        for job in firsts:
            job.run(self._is_present, wait_s=wait_s / len(firsts))
            is_over = job.is_over  # read first, so that no result comes after the last collection
            job.collect(self._tell)
            if is_over:
                self.pending.remove(job)
        return len(self.pending) < count

    def stop(self) -> None:
        """Give up every job, keep what is done, and say what is not."""
        stopped, self.pending = self.pending, []
        for job in stopped:
            if not job.is_over:
                self._tell(f"{job.doing} was stopped.")
            job.is_over = True
            job.collect(self._tell)
