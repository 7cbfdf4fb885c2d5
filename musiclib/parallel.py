"""Running one job on many files, on every core, with a progress bar."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from musiclib.errors import MusiclibError

Result = TypeVar("Result")


def map_files(
    job: Callable[[str], Result], paths: Sequence[str], *, progress: bool = False
) -> Iterator[Result | MusiclibError]:
    """Yield ``job(path)`` for each path in order, or the error for a file that it refuses."""
    from joblib import Parallel, cpu_count, delayed
    from tqdm import tqdm

    workers = Parallel(n_jobs=max(1, min(cpu_count(), len(paths))), return_as="generator")
    results = workers(map(delayed(partial(_attempt, job)), paths))
    yield from tqdm(results, total=len(paths), unit="file", disable=not progress or len(paths) < 2)


def _attempt(job: Callable[[str], Result], path: str) -> Result | MusiclibError:
    try:
        return job(path)
    except MusiclibError as error:
        return error
