"""The note table. Its columns are declared here, and readers, writers and caches follow them."""

from dataclasses import KW_ONLY, MISSING, dataclass, field, fields
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

DEFAULT_VELOCITY = 80  # mezzo-forte
UNSPELLED = -99
EPSILON_QUARTERS = 1e-6  # times closer than this are one time, up to rounding

_MOST_LANES = 32


@dataclass(frozen=True, eq=False, repr=False)
class NoteTable:
    """Notes as columns of shape (notes,), kept sorted by onset and then pitch.

    The columns after ``part`` are optional. A single value stands for every note, and one of
    another length, left by ``dataclasses.replace`` with new notes, returns to its default.

    Attributes
    ----------
    onset_quarters, duration_quarters : ndarray of float
        In quarter notes from 0.
    pitch : ndarray of int
        Sounding MIDI pitch; 60 is middle C.
    part : ndarray of int
        The part that plays the note, counted from 0.
    velocity : ndarray of int
        MIDI velocity, 1 to 127; ``DEFAULT_VELOCITY`` where the file gives no dynamics.
    spelling : ndarray of int
        The note's name on the line of fifths: C is 0, G is 1, F♯ is 6 and B♭ is -2. It is
        ``UNSPELLED`` where the file gives no name, or the pitch has changed since.
    sung : ndarray of bool
        Whether the note has a syllable of a lyric, or continues one in a melisma.
    """

    onset_quarters: Floats = field(metadata={"dtype": np.float64})
    duration_quarters: Floats = field(metadata={"dtype": np.float64})
    pitch: Ints = field(metadata={"dtype": np.int64})
    part: Ints = field(metadata={"dtype": np.int64})
    _: KW_ONLY
    velocity: Ints = field(default=cast(Ints, DEFAULT_VELOCITY), metadata={"dtype": np.int64})
    spelling: Ints = field(default=cast(Ints, UNSPELLED), metadata={"dtype": np.int64})
    sung: Bools = field(default=cast(Bools, False), metadata={"dtype": np.bool_})

    def __post_init__(self) -> None:
        # One key, because a stable sort is then very quick on notes that are nearly in order.
        order = np.argsort(
            np.rint(np.multiply(self.onset_quarters, 1e6)) + np.divide(self.pitch, 512),
            kind="stable",
        )
        for name, dtype in COLUMN_TYPES.items():
            column: NDArray = np.asarray(getattr(self, name), dtype)
            if column.ndim and column.shape != order.shape:
                if name not in COLUMN_DEFAULTS:
                    raise ValueError(f"{name} has {len(column)} values for {len(order)} notes")
                column = np.asarray(COLUMN_DEFAULTS[name], dtype)
            column = column[order] if column.ndim else np.full(len(order), column)
            object.__setattr__(self, name, column)
        if np.any(self.spelling != UNSPELLED):
            self.spelling[(7 * self.spelling - self.pitch) % 12 != 0] = UNSPELLED

    def __len__(self) -> int:
        return len(self.pitch)

    def columns(self) -> dict[str, NDArray]:
        """Every column by its name, as ``pandas.DataFrame`` takes them."""
        return {name: getattr(self, name) for name in COLUMN_TYPES}

    def notes(self) -> list[tuple[float, float, int]]:
        """The (onset, duration, pitch) rows."""
        columns = self.onset_quarters, self.duration_quarters, self.pitch
        return list(zip(*(column.tolist() for column in columns), strict=True))

    @property
    def end_quarters(self) -> Floats:
        """When each note ends."""
        return self.onset_quarters + self.duration_quarters

    @property
    def length_quarters(self) -> float:
        """When the last note ends."""
        return float(self.end_quarters.max(initial=0.0))

    def unison_lanes(self, *, within_parts: bool = False) -> Ints:
        """For each note, 0 unless its pitch is already sounding; then the lowest free number."""
        string = self.pitch + 128 * self.part * within_parts
        order = np.argsort(string, kind="stable")
        overlaps = (
            self.end_quarters[order[:-1]] >= self.onset_quarters[order[1:]] + EPSILON_QUARTERS
        )
        doubled = string[order[1:]][overlaps & (np.diff(string[order]) == 0)]
        notes = np.flatnonzero(np.isin(string, doubled))
        lanes = np.zeros(len(self), np.int64)
        ends_by_string: dict[int, list[float]] = {}
        columns = notes, string[notes], self.onset_quarters[notes], self.end_quarters[notes]
        for note, each, onset, end in zip(*(column.data for column in columns), strict=True):
            ends = ends_by_string.setdefault(each, [])
            free = (lane for lane, until in enumerate(ends) if until < onset + EPSILON_QUARTERS)
            lanes[note] = lane = next(free, min(len(ends), _MOST_LANES))
            ends[lane : lane + 1] = [end]
        return lanes


COLUMN_TYPES: dict[str, type] = {each.name: each.metadata["dtype"] for each in fields(NoteTable)}
COLUMN_DEFAULTS: dict[str, Any] = {
    each.name: each.default for each in fields(NoteTable) if each.default is not MISSING
}
