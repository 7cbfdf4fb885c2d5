"""Working through a long array in pieces, so that memory does not grow with its length."""

from collections.abc import Iterable, Iterator

import numpy as np


def with_context(
    blocks: Iterable[np.ndarray], *, size: int, reach: int
) -> Iterator[tuple[np.ndarray, slice]]:
    """Regroup blocks of rows into pieces of one size, each with the rows around it.

    Parameters
    ----------
    blocks : iterable of ndarray
        Consecutive runs of rows, of any lengths.
    size : int
        The rows in a piece. Only the last piece may be shorter.
    reach : int
        The rows of context on either side, where there are that many.

    Yields
    ------
    rows : ndarray
        A piece with its context.
    piece : slice
        Where the piece itself is in ``rows``.
    """
    held: list[np.ndarray] = []
    count = first = 0

    def take() -> tuple[np.ndarray, slice]:
        nonlocal held, count, first
        rows = np.concatenate(held) if len(held) > 1 else held[0]
        piece = slice(first, min(first + size, count))
        first = min(piece.stop, reach)
        held = [rows[piece.stop - first :]]
        count = len(held[0])
        return rows[: piece.stop + reach], piece

    for block in blocks:
        held.append(block)
        count += len(block)
        while count >= first + size + reach:
            yield take()
    while count > first:
        yield take()
