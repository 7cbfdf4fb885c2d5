"""Running one job on many files, on every core, with a progress bar."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from musiclib.errors import MusiclibError
from musiclib.files import refuse_folder

Result = TypeVar("Result")

_MOST_WORKERS = 16


def map_files(
    job: Callable[[str], Result],
    paths: Sequence[str],
    *,
    progress: bool = False,
    parallel: bool = True,
) -> Iterator[Result | MusiclibError]:
    """Yield ``job(path)`` for each path in order, or the error for a file that it refuses."""
    attempt = partial(_attempt, job)
    with ExitStack() as cleanup:
        results: Iterable[Result | MusiclibError] = map(attempt, paths)
        if parallel and len(paths) > 1:
            from concurrent.futures import ProcessPoolExecutor

            workers = ProcessPoolExecutor(min(os.cpu_count() or 1, len(paths), _MOST_WORKERS))
            cleanup.callback(workers.shutdown, cancel_futures=True)
            results = workers.map(attempt, paths)
        if progress and len(paths) > 1:
            from tqdm import tqdm

            results = tqdm(results, total=len(paths), unit="file", delay=0.5)
        yield from results


def _attempt(job: Callable[[str], Result], path: str) -> Result | MusiclibError:
    try:
        refuse_folder(path)
        return job(path)
    except MusiclibError as error:
        return error
