"""The one progress bar, which is drawn only on a terminal."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm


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
