"""Running one job on many files, on every core, with a progress bar."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from musiclib.errors import MusiclibError

Result = TypeVar("Result")


def map_files(
    job: Callable[[str], Result],
    paths: Sequence[str],
    *,
    progress: bool = False,
    parallel: bool = True,
) -> Iterator[Result | MusiclibError]:
    """Yield ``job(path)`` for each path in order, or the error for a file that it refuses."""
    attempt = partial(_attempt, job)
    results: Iterable[Result | MusiclibError] = map(attempt, paths)
    if parallel and len(paths) > 1:
        from joblib import Parallel, cpu_count, delayed

        workers = Parallel(n_jobs=min(cpu_count(), len(paths)), return_as="generator")
        results = workers(map(delayed(attempt), paths))
    if progress and len(paths) > 1:
        from tqdm import tqdm

        results = tqdm(results, total=len(paths), unit="file", leave=False, delay=0.5)
    yield from results


def _attempt(job: Callable[[str], Result], path: str) -> Result | MusiclibError:
    try:
        return job(path)
    except MusiclibError as error:
        return error
