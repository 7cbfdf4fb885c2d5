"""A viewpoint system: each viewpoint predicts from a long-term and from a short-term memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from musiclib.models.counts import (
    RECENT_NOTES,
    Continuations,
    CountTable,
    Hashes,
    add_up,
    blend,
    contexts,
    recent_continuations,
    scramble,
)
from musiclib.models.line import Line
from musiclib.models.viewpoints.definitions import PITCH_VIEWPOINTS, RHYTHM_VIEWPOINTS, Viewpoint
from musiclib.models.viewpoints.features import Features, pitch_features, rhythm_features
from musiclib.score.model import Ints

ESCAPE = 4.0  # see ``blend``; chosen on the same songs as the viewpoints

_SYMBOLS = 2048  # distances wrap around at this
_LINK_FACTORS = scramble([1, 2, 3]).view(np.int64)  # join up to three features into one number
_BLOCK_NOTES = 128


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """Feature ``values`` (features, notes), each note's ``target``, and its place in its piece."""

    values: NDArray[np.int32]
    target: Ints
    place: Ints

    @classmethod
    def join(cls, pieces: Sequence[Self]) -> Self:
        """Pieces laid end to end."""
        return cls(
            np.hstack([each.values for each in pieces]),
            np.hstack([each.target for each in pieces]),
            np.hstack([each.place for each in pieces]),
        )

    def __len__(self) -> int:
        return len(self.target)

    def __getitem__(self, notes: slice) -> Self:
        return type(self)(self.values[:, notes], self.target[notes], self.place[notes])

    def blocks(self, first: int = 0) -> list[slice]:
        """The notes from ``first`` on, in runs short enough to predict at once."""
        return [slice(at, at + _BLOCK_NOTES) for at in range(first, len(self), _BLOCK_NOTES)]


@dataclass(frozen=True, eq=False)
class Predictions:
    """Each expert's predictive distribution at each note. An expert is a viewpoint's memory.

    Attributes
    ----------
    log_ratio : ndarray, shape (notes, experts, candidates)
        The log of each probability over the uniform probability.
    confidence : ndarray, shape (notes, experts, 3)
        How far the distribution is from uniform, how many orders matched, and their context counts.
    """

    log_ratio: NDArray[np.float32]
    confidence: NDArray[np.float32]

    @classmethod
    def join(cls, parts: Sequence[Self], *, axis: int = 0) -> Self:
        """More notes (axis 0) or more experts (axis 1)."""
        return cls(
            np.concatenate([each.log_ratio for each in parts], axis),
            np.concatenate([each.confidence for each in parts], axis),
        )


class ViewpointSystem:
    """Viewpoints that predict one thing. ``extract`` gives a line's features and targets."""

    def __init__(
        self,
        name: str,
        viewpoints: Sequence[Viewpoint],
        extract: Callable[[Line], tuple[Features, Ints]],
    ):
        self.name, self.viewpoints = name, viewpoints
        self._extract = extract
        used = {name for each in viewpoints for name in (each.origin, *each.history, *each.given)}
        self._names = sorted(used | {"nothing"})

        def rows(names: tuple[str, ...]) -> list[int]:
            return [self._names.index(name) for name in (*names, *["nothing"] * 3)[:3]]

        self._origin = np.array([self._names.index(each.origin) for each in viewpoints])
        self._history = np.array([rows(each.history) for each in viewpoints])
        self._given = np.array([rows(each.given) for each in viewpoints])
        self._deepest = np.array([each.deepest for each in viewpoints])
        self._reach = np.array([each.reach for each in viewpoints])
        self._pitch_class = np.array([[each.pitch_class] for each in viewpoints])
        self._wrap = np.where(self._pitch_class, 12, _SYMBOLS)

    def features(self, line: Line) -> FeatureTable:
        """The features that these viewpoints use, at each of a piece's targets."""
        features, target = self._extract(line)
        rows = np.array([features[name] for name in self._names], np.int32)
        return FeatureTable(rows, target, np.arange(len(target)))

    def contexts(self, notes: FeatureTable, order: int, which: slice = slice(None)) -> Hashes:
        """The contexts (orders, viewpoints, notes)."""
        latest = scramble(_LINK_FACTORS @ notes.values[self._history[which]])
        given = scramble(~(_LINK_FACTORS @ notes.values[self._given[which]]))
        deepest = np.minimum(self._deepest, order - self._reach)[which]
        found = contexts(latest, notes.place, max(deepest.max(), 0), given=given)
        found[np.arange(len(found))[:, None] > deepest] = 0
        return found

    def _symbols(self, notes: FeatureTable, which: slice = slice(None)) -> Ints:
        return (notes.target - notes.values[self._origin[which]]) % self._wrap[which]

    def count(self, training: FeatureTable, order: int) -> CountTable:
        """The long-term memories of every viewpoint, good for any order up to this one."""

        def rows() -> Iterator[tuple[Hashes, Ints]]:
            for index in range(len(self.viewpoints)):
                one = slice(index, index + 1)
                yield self.contexts(training, order, one)[:, 0], self._symbols(training, one)[0]

        return CountTable(rows(), models=len(self.viewpoints), symbols=_SYMBOLS - 1)

    def long_term(
        self, table: CountTable, piece: FeatureTable, notes: slice, order: int
    ) -> Continuations:
        """What followed these notes' contexts in the training music."""
        start = max(0, notes.start - order)
        found = self.contexts(piece[start : notes.stop], order)
        return table.continuations(found[..., notes.start - start :])

    def short_term(self, piece: FeatureTable, notes: slice, order: int) -> Continuations:
        """What followed these notes' contexts earlier in their own piece."""
        start = max(0, notes.start - order - RECENT_NOTES)
        recent = piece[start : notes.stop]
        found = self.contexts(recent, order)
        return recent_continuations(found, self._symbols(recent), notes.start - start)

    def distributions(
        self, counts: Continuations, notes: FeatureTable, alphabet: Ints
    ) -> Predictions:
        """Each viewpoint's distribution over ``alphabet``, from one of its memories."""
        blended = blend(counts, ESCAPE)
        size, models = len(alphabet), len(self.viewpoints)
        # Each model and note has a slot for each candidate, one for outcomes that are none of
        # them, and twelve for pitch classes.
        width = size + 13
        slots = np.full(2 * _SYMBOLS, size)
        slots[alphabet] = np.arange(size)
        slots[_SYMBOLS:] = size + 1 + np.arange(_SYMBOLS) % 12
        origin = notes.values[self._origin] % self._wrap
        chain = counts.context % origin.size
        outcome = (counts.symbol + origin.ravel()[chain]) & (_SYMBOLS - 1)
        outcome += np.repeat(self._pitch_class * _SYMBOLS, len(notes))[chain]
        totals = add_up(chain * width + slots[outcome], blended.mass, origin.size * width)
        summed = totals.astype(np.float32).reshape(models, len(notes), width)
        ratio = np.where(
            self._pitch_class[..., None], summed[..., size + 1 + alphabet % 12], summed[..., :size]
        )
        ratio += (blended.escape_mass[..., None] / size).astype(np.float32)
        ratio *= size / np.einsum("vnc->vn", ratio)[..., None]
        log_ratio = np.log(np.maximum(ratio, 1e-9))
        confidence = [
            1 - np.einsum("vnc,vnc->vn", ratio, log_ratio) / (size * np.log(size + 1)),
            np.count_nonzero(blended.context_count, axis=0) / 4,
            np.log1p(blended.context_count[:3]).sum(axis=0) / 12,
        ]
        return Predictions(log_ratio.swapaxes(0, 1), np.array(confidence, np.float32).T)


def _pitch_targets(line: Line) -> tuple[Features, Ints]:
    notes = line.without_rests()
    return pitch_features(notes), notes.symbol


def _rhythm_targets(line: Line) -> tuple[Features, Ints]:
    return rhythm_features(line), line.rhythm


PITCH_SYSTEM = ViewpointSystem("pitch", PITCH_VIEWPOINTS, _pitch_targets)
RHYTHM_SYSTEM = ViewpointSystem("rhythm", RHYTHM_VIEWPOINTS, _rhythm_targets)
