"""What is learned from Bach: a conditional random field over chords, and how voices move.

The field (Lafferty, McCallum and Pereira 2001) scores a chord for a step, and a pair of chords for
two steps, as a sum of weights. A feature here is an index into one table of those weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from musiclib.files import PACKAGE_DATA
from musiclib.harmony.harmonizing.chords import KINDS, Chord, ChordTable
from musiclib.harmony.harmonizing.steps import Place, Step
from musiclib.score.model import Floats, Ints

MODEL_FILE = PACKAGE_DATA / "harmonizer.npz"
WIDEST = 24  # semitones: the last entry in the tables of moves and gaps
_NEARBY_STEPS = 4
_SHAPES = 4 * len(KINDS)  # a kind in an inversion

Features = list[tuple[str, Ints]]  # a table's name, and flat indices into it


@dataclass(frozen=True, eq=False)
class Model:
    """The harmonizer's learned parts.

    Attributes
    ----------
    vocabulary : tuple of Chord
        The chords that Bach uses often enough to learn.
    weights : dict of str to ndarray
        The field's tables, in the shapes of ``table_shapes``.
    pitch_cost : ndarray, shape (3, 128)
        For the alto, tenor and bass, the negative log probability of each pitch.
    move_cost : ndarray, shape (3, 2 * WIDEST + 1)
        The same for each move in semitones, from ``-WIDEST``.
    gap_cost : ndarray, shape (3, WIDEST + 1)
        The same for the distance to the voice above.
    """

    vocabulary: tuple[Chord, ...]
    weights: dict[str, Floats]
    pitch_cost: Floats
    move_cost: Floats
    gap_cost: Floats

    def score(self, features: Features) -> Floats:
        """The sum of these features' weights."""
        return sum((self.weights[name].take(index) for name, index in features), np.zeros(1))


@cache
def shipped_model() -> Model:
    """The model that ``python -m training.harmonizer`` made."""
    with np.load(MODEL_FILE) as stored:
        vocabulary = tuple(Chord(*row) for row in stored["vocabulary"].tolist())
        weights = {name: stored[name].astype(float) for name in table_shapes(len(vocabulary))}
        costs = (stored[name] for name in ("pitch_cost", "move_cost", "gap_cost"))
        return Model(vocabulary, weights, *costs)


def table_shapes(known: int) -> dict[str, tuple[int, ...]]:
    """Each table's shape, for a vocabulary of this size. One more row stands for other chords."""
    chords, places = known + 1, len(Place)
    return {
        "chord": (2, chords),
        "note": (2, 12, chords),
        "note_before": (2, 12, chords),
        "note_after": (2, 12, chords),
        "second_note": (2, 12, chords),
        "nearby": (2, 13, chords),
        "place": (2, places, chords),
        "goal": (2, 2, 12, chords),
        "accent": (3, _SHAPES),
        "role": (places, 5, _SHAPES),
        "succession": (2, chords, chords),
        "root_motion": (_SHAPES, _SHAPES, 12),
        "motion_in_place": (places, 3, 4, 4, 12),
        "outer_voices": (12, 12, 12),
    }


class FeatureMaker:
    """The features of a table of chords, whose first ``known`` are the model's vocabulary."""

    def __init__(self, table: ChordTable, known: int) -> None:
        self._table, self._shapes = table, table_shapes(known)
        self._row = np.minimum(np.arange(len(table)), known)
        self._shape = 4 * table.kind + table.inversion
        self._root_move = (table.degree - table.degree[:, None]) % 12
        self._bass_move = (table.bass - table.bass[:, None]) % 12

    def _at(self, name: str, *index: Ints | int) -> tuple[str, Ints]:
        return name, np.asarray(np.ravel_multi_index(index, self._shapes[name]))

    def of_steps(self, steps: Sequence[Step]) -> Features:
        """The features of each chord at each step, each of shape (steps, chords)."""
        rows = [
            (
                step.key.mode == "minor",
                *((pitch - step.key.tonic) % 12 for pitch in (step.pitch, step.notes[-1].pitch)),
                (step.goal - step.key.tonic) % 12,
                step.place,
                step.accent,
            )
            for step in steps
        ]
        minor, note, second, goal, place, accent = np.array(rows, int).T[..., None]
        before, after = np.vstack([note[:1], second[:-1]]), np.vstack([note[1:], note[-1:]])
        holds = (note == np.arange(12)) | (second == np.arange(12))
        padded = np.pad(holds, [(_NEARBY_STEPS, _NEARBY_STEPS), (0, 0)])
        nearby = np.lib.stride_tricks.sliding_window_view(padded, 2 * _NEARBY_STEPS + 1, axis=0)
        present = np.where(nearby.any(axis=2), np.arange(12), 12)
        row, shape = self._row, self._shape
        return [
            self._at("chord", minor, row),
            self._at("note", minor, note, row),
            self._at("note_before", minor, before, row),
            self._at("note_after", minor, after, row),
            self._at("second_note", minor, second, row),
            *(self._at("nearby", minor, degree[:, None], row) for degree in present.T),
            self._at("place", minor, place, row),
            self._at("goal", minor, (place >= Place.APPROACH).astype(int), goal, row),
            self._at("accent", accent, shape),
            self._at("role", place, self._table.role.T[note[:, 0]], shape),
        ]

    @staticmethod
    def pair_contexts(before: Step, step: Step) -> list[tuple[str, int, int]]:
        """All that ``of_pair`` needs to know about two steps, for each of its tables."""
        notes = ((each.pitch - step.key.tonic) % 12 for each in (before, step))
        return [
            ("succession", int(step.key.mode == "minor"), 0),
            ("root_motion", 0, 0),
            ("motion_in_place", step.place, step.accent),
            ("outer_voices", next(notes), next(notes)),
        ]

    def of_pair(self, name: str, first: int, second: int) -> tuple[str, Ints]:
        """A feature of each chord followed by each, of shape (chords, chords), in a context."""
        table = self._table
        if name == "succession":
            return self._at(name, first, self._row[:, None], self._row)
        if name == "root_motion":
            return self._at(name, self._shape[:, None], self._shape, self._root_move)
        if name == "motion_in_place":
            inversions = table.inversion[:, None], table.inversion
            return self._at(name, first, second, *inversions, self._root_move)
        interval = (first - table.bass[:, None]) % 12
        return self._at(name, interval, self._bass_move, (second - first) % 12)
