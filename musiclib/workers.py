"""Worker processes that can be stopped, or can die, at any moment.

``ProcessPoolExecutor`` shares locked queues among its workers, so an interrupt can hang it and one
death fails every job. Here each worker has a pipe of its own, and nothing is shared.
"""

import multiprocessing
import os
import signal
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from musiclib.errors import MusiclibError

Job = Callable[[str], Any]
Outcome = tuple[Any, Exception | None]  # What a job returned, or else what it raised.


def map_in_workers(job: Job, paths: Sequence[str], count: int) -> Generator[Any, None, None]:
    """Yield ``job(path)`` for each path in order, computed in ``count`` processes.

    A path whose worker died yields a ``MusiclibError``, and a new worker takes on the rest.
    """
    waiting = deque(range(len(paths)))
    outcomes: dict[int, Outcome] = {}
    workers: list[_Worker] = []

    def hand_out() -> None:
        while waiting and len(workers) < count:
            workers.append(_Worker(job, paths))
        for worker in workers:
            # A second file saves the wait between files, but near the end would leave others idle.
            while waiting and len(worker.assigned) < (2 if len(waiting) > 2 * count else 1):
                worker.assign(waiting.popleft())

    def collect(timeout_s: float | None) -> None:
        ready = wait([worker.connection for worker in workers], timeout_s)
        for worker in [each for each in workers if each.connection in ready]:
            try:
                outcomes.update(worker.receive())
            except (EOFError, OSError):
                workers.remove(worker)
                worker.stop()
                if not worker.has_started:
                    raise MusiclibError(_CANNOT_START) from None
                if worker.assigned:
                    lost = worker.assigned.popleft()
                    outcomes[lost] = MusiclibError(_DIED.format(paths[lost])), None
                    waiting.extendleft(reversed(worker.assigned))
        hand_out()

    try:
        hand_out()
        for index in range(len(paths)):
            collect(0)
            while index not in outcomes:
                collect(None)
            result, error = outcomes.pop(index)
            if error:
                raise error
            yield result
    finally:
        for worker in workers:
            worker.stop()


_DIED = "{} was not finished, because the process that had it was killed or crashed."
_CANNOT_START = (
    "A worker process stopped as it started; in a script, call Musiclib under "
    '`if __name__ == "__main__":`.'
)


class _Worker:
    """A process, and the indexes of the paths that it has yet to answer for, oldest first."""

    def __init__(self, job: Job, paths: Sequence[str]) -> None:
        self.assigned: deque[int] = deque()
        self.has_started = False
        self.connection, theirs = multiprocessing.Pipe()
        self._process = multiprocessing.Process(
            target=_serve, args=(job, paths, theirs), daemon=True
        )
        with theirs:
            self._process.start()

    def assign(self, index: int) -> None:
        self.assigned.append(index)
        with suppress(OSError):  # If it has died, the next ``receive`` finds out.
            self.connection.send(index)

    def receive(self) -> dict[int, Outcome]:
        """The next outcome by its index, or none for the message that the worker has started."""
        outcome = self.connection.recv()
        self.has_started = True
        return {self.assigned.popleft(): outcome} if outcome else {}

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.connection.close()


def _serve(job: Job, paths: Sequence[str], connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # The parent has gone.
        connection.send(None)
        while True:
            path = paths[connection.recv()]
            try:
                outcome: Outcome = job(path), None
            except Exception as error:
                error.add_note(f"In the worker for {path}:\n{traceback.format_exc()}")
                outcome = None, error
            connection.send(outcome)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
