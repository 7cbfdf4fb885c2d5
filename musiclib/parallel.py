"""Running one job on many files, on every core, with a progress bar."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import TypeVar

from musiclib.errors import MusiclibError
from musiclib.files import refuse_folder
from musiclib.progress import progress_bar

Result = TypeVar("Result")

_MOST_WORKERS = 16


def map_files(
    job: Callable[[str], Result],
    paths: Sequence[str],
    *,
    progress: bool = False,
    parallel: bool = True,
) -> Iterator[Result | MusiclibError]:
    """Run a job on each file. One file's failure does not stop the rest.

    Parameters
    ----------
    job : callable
        Takes a path. It and its result must be picklable.
    paths : sequence of str
    progress : bool
        Show a progress bar, if standard error is a terminal.
    parallel : bool
        Use a process for each core. They end with the iteration, or with this process.

    Yields
    ------
    object or MusiclibError
        For each path in order, the job's result, or the reason that there is none: the job refused
        the file or ran out of memory, or its process died.
    """
    attempt = partial(_attempt, job)
    results: Generator[Result | MusiclibError, None, None] = (attempt(path) for path in paths)
    if parallel and len(paths) > 1:
        from musiclib.workers import map_in_workers

        count = min(os.cpu_count() or 1, len(paths), _MOST_WORKERS)
        results = map_in_workers(attempt, paths, count)
    with closing(results):
        if progress and len(paths) > 1:
            yield from progress_bar(results, total=len(paths), unit="file")
        else:
            yield from results


def _attempt(job: Callable[[str], Result], path: str) -> Result | MusiclibError:
    try:
        refuse_folder(path)
        return job(path)
    except MusiclibError as error:
        return error
    except MemoryError:
        return MusiclibError(f"{path} needs more memory than is free.")
