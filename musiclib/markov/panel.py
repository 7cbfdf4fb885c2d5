"""A panel of viewpoints, each giving its opinion from a long-term and a short-term memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from musiclib.markov.clues import Clues, pitch_clues, rhythm_clues, rhythm_symbols
from musiclib.markov.counts import (
    RECENT_NOTES,
    CountTable,
    Followers,
    Hashes,
    add_up,
    blend,
    contexts,
    recent_followers,
    scramble,
)
from musiclib.markov.line import Line
from musiclib.markov.viewpoints import PITCH_VIEWPOINTS, RHYTHM_VIEWPOINTS, Viewpoint
from musiclib.score.image.columns import REST
from musiclib.score.model import Ints

ESCAPE = 4.0  # see ``blend``; chosen on the same songs as the viewpoints

_SYMBOLS = 2048  # distances wrap around at this
_LINK_FACTORS = scramble([1, 2, 3]).view(np.int64)  # join up to three clues into one number
_BLOCK_NOTES = 128


@dataclass(frozen=True, eq=False)
class Evidence:
    """The ``clues`` (clues, notes) before each ``outcome``, and each note's place in its piece."""

    clues: NDArray[np.int32]
    outcome: Ints
    place: Ints

    @classmethod
    def join(cls, pieces: Sequence[Self]) -> Self:
        """Pieces laid end to end."""
        return cls(
            np.hstack([each.clues for each in pieces]),
            np.hstack([each.outcome for each in pieces]),
            np.hstack([each.place for each in pieces]),
        )

    def __len__(self) -> int:
        return len(self.outcome)

    def __getitem__(self, notes: slice) -> Self:
        return type(self)(self.clues[:, notes], self.outcome[notes], self.place[notes])

    def blocks(self) -> list[slice]:
        """The notes, in runs short enough to consult the memories about at once."""
        return [slice(first, first + _BLOCK_NOTES) for first in range(0, len(self), _BLOCK_NOTES)]


@dataclass(frozen=True, eq=False)
class Opinions:
    """What each memory expects at each note.

    ``log_odds`` (notes, memories, candidates) is relative to even odds. ``confidence`` (notes,
    memories, 3) is its entropy, how many orders it knew, and how often it had heard them.
    """

    log_odds: NDArray[np.float32]
    confidence: NDArray[np.float32]

    @classmethod
    def join(cls, parts: Sequence[Self], *, axis: int = 0) -> Self:
        """More notes (axis 0) or more memories (axis 1)."""
        return cls(
            np.concatenate([each.log_odds for each in parts], axis),
            np.concatenate([each.confidence for each in parts], axis),
        )


class Panel:
    """Viewpoints that predict one thing. ``listen`` gives a line's clues and outcomes."""

    def __init__(
        self, viewpoints: Sequence[Viewpoint], listen: Callable[[Line], tuple[Clues, Ints]]
    ):
        self.viewpoints = viewpoints
        self._listen = listen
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

    def evidence(self, line: Line) -> Evidence:
        """What the panel can know about a piece."""
        clues, outcome = self._listen(line)
        rows = np.array([clues[name] for name in self._names], np.int32)
        return Evidence(rows, outcome, np.arange(len(outcome)))

    def contexts(self, heard: Evidence, order: int, which: slice = slice(None)) -> Hashes:
        """The contexts (orders, viewpoints, notes)."""
        latest = scramble(_LINK_FACTORS @ heard.clues[self._history[which]])
        given = scramble(~(_LINK_FACTORS @ heard.clues[self._given[which]]))
        deepest = np.minimum(self._deepest, order - self._reach)[which]
        found = contexts(latest, heard.place, max(deepest.max(), 0), given=given)
        found[np.arange(len(found))[:, None] > deepest] = 0
        return found

    def _symbols(self, heard: Evidence, which: slice = slice(None)) -> Ints:
        return (heard.outcome - heard.clues[self._origin[which]]) % self._wrap[which]

    def count(self, training: Evidence, order: int) -> CountTable:
        """The long-term memories of every viewpoint, good for any order up to this one."""

        def rows() -> Iterator[tuple[Hashes, Ints]]:
            for index in range(len(self.viewpoints)):
                one = slice(index, index + 1)
                yield self.contexts(training, order, one)[:, 0], self._symbols(training, one)[0]

        return CountTable(rows(), models=len(self.viewpoints), symbols=_SYMBOLS - 1)

    def long_term(self, table: CountTable, piece: Evidence, notes: slice, order: int) -> Followers:
        """What followed these notes' contexts in the training music."""
        start = max(0, notes.start - order)
        found = self.contexts(piece[start : notes.stop], order)
        return table.followers(found[..., notes.start - start :])

    def short_term(self, piece: Evidence, notes: slice, order: int) -> Followers:
        """What followed these notes' contexts earlier in their own piece."""
        start = max(0, notes.start - order - RECENT_NOTES)
        recent = piece[start : notes.stop]
        found = self.contexts(recent, order)
        return recent_followers(found, self._symbols(recent), notes.start - start)

    def consult(
        self, table: CountTable, piece: Evidence, notes: slice, order: int, alphabet: Ints
    ) -> Opinions:
        """The opinions of every long-term memory, then those of every short-term one."""
        memories = self.long_term(table, piece, notes, order), self.short_term(piece, notes, order)
        return Opinions.join([self.opinions(m, piece[notes], alphabet) for m in memories], axis=1)

    def opinions(self, followers: Followers, heard: Evidence, alphabet: Ints) -> Opinions:
        """Each viewpoint's odds for the candidates in ``alphabet``, from one of its memories."""
        blended = blend(followers, ESCAPE)
        size, models = len(alphabet), len(self.viewpoints)
        # Each model and note has a slot for each candidate, one for outcomes that are none of
        # them, and twelve for pitch classes.
        width = size + 13
        slots = np.full(2 * _SYMBOLS, size)
        slots[alphabet] = np.arange(size)
        slots[_SYMBOLS:] = size + 1 + np.arange(_SYMBOLS) % 12
        origin = heard.clues[self._origin] % self._wrap
        chain = followers.context % origin.size
        outcome = (followers.symbol + origin.ravel()[chain]) & (_SYMBOLS - 1)
        outcome += np.repeat(self._pitch_class * _SYMBOLS, len(heard))[chain]
        totals = add_up(chain * width + slots[outcome], blended.odds, origin.size * width)
        summed = totals.astype(np.float32).reshape(models, len(heard), width)
        odds = np.where(
            self._pitch_class[..., None], summed[..., size + 1 + alphabet % 12], summed[..., :size]
        )
        odds += (blended.unheard[..., None] / size).astype(np.float32)
        odds *= size / np.einsum("vnc->vn", odds)[..., None]
        log_odds = np.log(np.maximum(odds, 1e-9))
        confidence = [
            1 - np.einsum("vnc,vnc->vn", odds, log_odds) / (size * np.log(size + 1)),
            np.count_nonzero(blended.heard, axis=0) / 4,
            np.log1p(blended.heard[:3]).sum(axis=0) / 12,
        ]
        return Opinions(log_odds.swapaxes(0, 1), np.array(confidence, np.float32).T)


def _listen_to_pitch(line: Line) -> tuple[Clues, Ints]:
    notes = line.without_rests()
    return pitch_clues(notes), notes.sound


def _listen_to_rhythm(line: Line) -> tuple[Clues, Ints]:
    return rhythm_clues(line), rhythm_symbols(line.length, line.sound == REST)


PITCH_PANEL = Panel(PITCH_VIEWPOINTS, _listen_to_pitch)
RHYTHM_PANEL = Panel(RHYTHM_VIEWPOINTS, _listen_to_rhythm)
