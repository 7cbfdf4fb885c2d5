"""A viewpoint system: each viewpoint predicts from a long-term and from a short-term memory."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from musiclib.models.backoff import blend
from musiclib.models.counts import (
    Contexts,
    Continuations,
    CountTable,
    Floats32,
    Hashes,
    hash_factors,
)
from musiclib.models.line import Line
from musiclib.models.short_term import RECENT_NOTES, recent_continuations
from musiclib.models.viewpoints.definitions import PITCH_VIEWPOINTS, RHYTHM_VIEWPOINTS, Viewpoint
from musiclib.models.viewpoints.features import Features, pitch_features, rhythm_features
from musiclib.score.model import Ints

ESCAPE = 4.0  # see ``blend``; chosen on the same songs as the viewpoints

_SYMBOLS = 2048  # distances wrap around at this
_HISTORY_FACTORS, _GIVEN_FACTORS = hash_factors(2, seed=100), hash_factors(4, seed=200)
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

    def blocks(self, first: int = 0, size: int = _BLOCK_NOTES) -> list[slice]:
        """The notes from ``first`` on, in runs short enough to predict at once."""
        return [slice(at, at + size) for at in range(first, len(self), size)]


@dataclass(frozen=True, eq=False)
class Predictions:
    """Each expert's predictive distribution at each note. An expert is a viewpoint's memory.

    Attributes
    ----------
    log_ratio : ndarray, shape (notes, candidates, experts)
        The log of each probability over the uniform probability.
    confidence : ndarray, shape (notes, 3, experts)
        How far the distribution is from uniform, how many orders matched, and their context counts.
    """

    log_ratio: Floats32
    confidence: Floats32

    @classmethod
    def empty(cls, notes: int, candidates: int, experts: int) -> Self:
        """Room for predictions, to ``fill``."""
        return cls(*(np.empty((notes, each, experts), np.float32) for each in (candidates, 3)))

    def fill(self, runs: Iterable[Self], experts: slice) -> None:
        """Write some experts' predictions of one run of notes after another."""
        stop = 0
        for run in runs:
            start, stop = stop, stop + len(run.log_ratio)
            self.log_ratio[start:stop, :, experts] = run.log_ratio
            self.confidence[start:stop, :, experts] = run.confidence

    @classmethod
    def join(cls, parts: Sequence[Self], *, axis: int = 0) -> Self:
        """More notes (axis 0) or more experts (axis 2)."""
        if len(parts) == 1:
            return parts[0]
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

        def rows(names: tuple[str, ...], count: int) -> list[int]:
            return [self._names.index(name) for name in (*names, *["nothing"] * count)[:count]]

        self._origin = np.array([self._names.index(each.origin) for each in viewpoints])
        self._history = np.array([rows(each.history, 2) for each in viewpoints]).T
        self._given = np.array([rows(each.given, 3) for each in viewpoints]).T
        self._deepest = np.array([each.deepest for each in viewpoints])
        self._reach = np.array([each.reach for each in viewpoints])
        self._pitch_class = np.array([each.pitch_class for each in viewpoints])

    def features(self, line: Line) -> FeatureTable:
        """The features that these viewpoints use, at each of a piece's targets."""
        features, target = self._extract(line)
        rows = np.array([features[name] for name in self._names], np.int32)
        return FeatureTable(rows, target, np.arange(len(target)))

    def contexts(self, notes: FeatureTable, order: int, which: slice = slice(None)) -> Contexts:
        """The contexts of every viewpoint, or of some."""

        def linked(rows: Ints, factors: Hashes) -> Hashes:
            return np.einsum("f,fvn->vn", factors, notes.values[rows[:, which]].astype(np.uint64))

        latest = linked(self._history, _HISTORY_FACTORS)
        given = linked(self._given, _GIVEN_FACTORS[1:]) + _GIVEN_FACTORS[0]
        orders = np.minimum(self._deepest, order - self._reach)[which]
        return Contexts.of(latest, notes.place, orders, given=given)

    def _symbols(self, notes: FeatureTable, which: slice = slice(None)) -> Ints:
        distance = notes.target - notes.values[self._origin[which]]
        symbols = distance & (_SYMBOLS - 1)
        symbols[self._pitch_class[which]] = distance[self._pitch_class[which]] % 12
        return symbols

    def count(self, pieces: Sequence[FeatureTable], order: int) -> CountTable:
        """The long-term memories of every viewpoint, good for any order up to this one."""
        notes, viewpoints = FeatureTable.join(pieces), len(self.viewpoints)
        each_model = (
            (self.contexts(notes, order, one), self._symbols(notes, one)[0])
            for one in (slice(at, at + 1) for at in range(viewpoints))
        )
        return CountTable(each_model, models=viewpoints, symbols=_SYMBOLS - 1)

    def predict(
        self,
        piece: FeatureTable,
        notes: slice,
        order: int,
        alphabet: Ints,
        *,
        table: CountTable | None,
        recent: bool,
    ) -> Predictions:
        """The predictions from a long-term ``table``, and then those from the ``recent`` notes."""
        start = max(0, notes.start - order - RECENT_NOTES * recent)
        window, first = piece[start : notes.stop], notes.start - start
        contexts = self.contexts(window, order)
        memories = [table.continuations(contexts.since(first))] if table else []
        if recent:
            memories.append(recent_continuations(contexts, self._symbols(window), first))
        return self._distributions(memories, piece[notes], alphabet)

    def _distributions(
        self, memories: Sequence[Continuations], notes: FeatureTable, alphabet: Ints
    ) -> Predictions:
        """Each viewpoint's distribution over ``alphabet``, from each of these memories in turn."""
        size, models = len(alphabet), len(self.viewpoints)
        experts = models * len(memories)
        totals = np.zeros((len(notes), size + 13, experts), np.float32)  # see ``_slots``
        escape_mass = np.empty((len(notes), 1, experts), np.float32)
        confidence = np.empty((len(notes), 3, experts), np.float32)

        # Each context's origin, and its first cell in the flattened totals.
        origin = notes.values[self._origin].astype(np.int64)
        origin = np.where(self._pitch_class[:, None], 2 * _SYMBOLS + origin % 12, origin % _SYMBOLS)
        first_cell = np.arange(models)[:, None] + np.arange(len(notes)) * totals[0].size
        origin, first_cell = np.tile([origin.ravel(), first_cell.ravel()], memories[0].shape[0])
        offsets = _slots(alphabet) * experts
        for at, counts in enumerate(memories):
            blended, own = blend(counts, ESCAPE), slice(at * models, (at + 1) * models)
            cell = offsets.take(origin.take(counts.context) + counts.symbol)
            cell += first_cell.take(counts.context)
            np.add.at(totals.ravel()[own.start :], cell, blended.mass)
            escape_mass[:, 0, own] = blended.escape_mass.T / size
            confidence[:, 1, own] = (blended.context_count > 0).sum(axis=0, dtype=np.uint8).T / 4
            confidence[:, 2, own] = np.log1p(blended.context_count[:3]).sum(axis=0).T / 12

        ratio = totals.take(size + 1 + alphabet % 12, axis=1)
        ratio += totals[:, :size]
        ratio += escape_mass
        ratio *= size / np.einsum("nce->ne", ratio)[:, None]
        log_ratio = np.log(np.maximum(ratio, 1e-9))
        divergence = np.einsum("nce,nce->ne", ratio, log_ratio)
        confidence[:, 0] = 1 - divergence / (size * math.log(size + 1))
        return Predictions(log_ratio, confidence)


def _slots(alphabet: Ints) -> Ints:
    """Where each sum of an origin and a distance is added up.

    There is a slot for each candidate, one for outcomes that are none of them, and twelve for
    pitch classes, whose origins are numbered from twice ``_SYMBOLS``.
    """
    slots = np.full(2 * _SYMBOLS + 24, len(alphabet))
    slots[alphabet] = slots[alphabet + _SYMBOLS] = np.arange(len(alphabet))
    slots[-24:] = len(alphabet) + 1 + np.arange(24) % 12
    return slots


def _pitch_targets(line: Line) -> tuple[Features, Ints]:
    notes = line.without_rests()
    return pitch_features(notes), notes.symbol


def _rhythm_targets(line: Line) -> tuple[Features, Ints]:
    return rhythm_features(line), line.rhythm


PITCH_SYSTEM = ViewpointSystem("pitch", PITCH_VIEWPOINTS, _pitch_targets)
RHYTHM_SYSTEM = ViewpointSystem("rhythm", RHYTHM_VIEWPOINTS, _rhythm_targets)
