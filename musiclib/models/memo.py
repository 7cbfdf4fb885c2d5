"""Sharing slow results between threads."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

_T = TypeVar("_T")


class Memo:
    """Results that are worked out when first needed.

    Only finished results are kept, so a stopped job leaves nothing half made. There is no lock,
    so no job waits for another; two threads may do the same work, and then share one result.
    """

    def __init__(self, known: dict[Hashable, Any] | None = None):
        self._results = known or {}

    def get(self, key: Hashable, work: Callable[[], _T]) -> _T:
        """The result kept under ``key``, or else that of ``work``."""
        if key not in self._results:
            self._results.setdefault(key, work())
        return self._results[key]
