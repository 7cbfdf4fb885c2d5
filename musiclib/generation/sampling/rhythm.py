"""The weights on the next event's length: where in a bar it may start, and what it leads to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache, lru_cache

import numpy as np

from musiclib.generation.events import Events
from musiclib.generation.grid import Grid, is_on_grid
from musiclib.models.line import LONGEST_TICKS, Line

Distribution = dict[int, float]  # by ``rhythm_codes``

_ENOUGH_EVENTS = 200  # in one meter, to do without the rules of ``_natural_lengths``
_UNSEEN_COUNT = 0.3
_EXAMPLE_SHARE = 0.85  # of the lengths come from the example's, and the rest from the style's
_RAREST = 0.01  # a rarer length counts as this likely, so that no weight is enormous
_HORIZON_BARS = 2
_HORIZON_BEATS, _HORIZON_TICKS = 32, 1152  # for very long bars

# The ways to divide a beat, coarse to fine.
_SIMPLE_DIVISIONS = ((2, 4, 8), (3, 6), (2, 6))
_COMPOUND_DIVISIONS = ((3, 6, 12),)


class LengthChain:
    """A Markov chain on positions in the bar, counted in the training music that has this meter.

    So a style syncopates, and ties over barlines, where its own pieces do. Where they are too few,
    lengths that keep to the beats are allowed as well.
    """

    def __init__(self, lines: Sequence[Line], bar: int, beat: int):
        self._bar, self._beat = bar, beat
        position, rhythm, bars, beats = (
            np.concatenate([getattr(each, name) for each in lines])
            for name in ("position", "rhythm", "bar_length", "beat_length")
        )
        self._lengths = Counter((rhythm[rhythm % 2 == 0] // 2).tolist())
        usable = (bars == bar) & (beats == beat) & (rhythm > 1) & (rhythm // 2 < LONGEST_TICKS)
        usable &= is_on_grid((position + rhythm // 2) % bar, beat)
        self._has_enough = usable.sum() >= _ENOUGH_EVENTS
        self._counts: dict[int, Counter[int]] = defaultdict(Counter)
        pairs = Counter(zip(position[usable].tolist(), rhythm[usable].tolist(), strict=True))
        for (at, code), count in pairs.items():
            self._counts[at][code] = count
        self.at = cache(self._at)
        self.arrival = cache(self._arrival)

    def _at(self, position: int) -> Distribution:
        """The distribution of the event that starts at this position in the bar."""
        counts: dict[int, float] = dict(self._counts.get(position, {}))
        if not (self._has_enough and any(code % 2 == 0 for code in counts)):
            known = frozenset(self._lengths)
            natural = _natural_lengths(position % self._beat, self._beat, known)
            lengths = [each for each in natural if each <= self._bar - position]
            lengths = lengths or [self._beat - position % self._beat]
            total = sum(self._lengths[each] + 1 for each in lengths)
            for each in lengths:
                share = (self._lengths[each] + 1) / total
                counts[2 * each] = counts.get(2 * each, 0) + _UNSEEN_COUNT * share
        return {code: count / sum(counts.values()) for code, count in counts.items()}

    def reach(self, position: int, distance: int) -> float:
        """The probability of an onset ``distance`` ticks after one at this position.

        These are the backward messages of Pachet, Roy and Barbieri (2011). A far onset counts as
        one at the same place in a nearer bar.
        """
        excess_bars = max(distance // self._bar - _HORIZON_BARS, 0)
        distance -= excess_bars * self._bar
        is_too_far = distance > min(_HORIZON_TICKS, _HORIZON_BEATS * self._beat)
        return 1.0 if is_too_far else self.arrival(position % self._bar, distance)

    def _arrival(self, position: int, distance: int) -> float:
        if distance <= 0:
            return float(distance == 0)
        return sum(
            probability * self.arrival((position + code // 2) % self._bar, distance - code // 2)
            for code, probability in self.at(position).items()
        )


class RhythmRules:
    """Lengths that the style has at each position, and that lead to the next required onset.

    Parameters
    ----------
    chain : LengthChain
    grid : Grid
    example : Events, optional
        A melody in this grid, whose lengths are favoured wherever in the bar it has them.
    """

    def __init__(self, chain: LengthChain, grid: Grid, example: Events | None):
        self._chain, self._grid = chain, grid
        self._habits: dict[int, Counter[int]] = defaultdict(Counter)
        if example is not None:
            for onset, code in zip(
                example.onset[:-1].tolist(), example.rhythm.tolist(), strict=False
            ):
                self._habits[self._position(onset)][code] += 1

    def _position(self, onset: int) -> int:
        return (onset + self._grid.missing) % self._grid.bar

    def weights(
        self, onset: int, required: int, *, may_rest: bool, rest_until: int
    ) -> Distribution:
        """The weight of each rhythm code that may start now. There is always at least one.

        An event must start at ``required``, and a rest must be over by ``rest_until``.
        """
        position = self._position(onset)
        habits = self._habits.get(position)
        weights = {}
        for code, probability in self._chain.at(position).items():
            length, is_rest = divmod(code, 2)
            if is_rest and not (may_rest and onset + length <= rest_until):
                continue
            weight = self._chain.reach(position + length, required - onset - length)
            if habits:
                wanted = _EXAMPLE_SHARE * habits[code] / habits.total()
                weight *= 1 - _EXAMPLE_SHARE + wanted / max(probability, _RAREST)
            if weight:
                weights[code] = weight
        to_the_beat = self._grid.beat - position % self._grid.beat
        return weights or {2 * min(to_the_beat, required - onset): 1.0}


@lru_cache(maxsize=1024)
def _natural_lengths(start: int, beat: int, known: frozenset[int]) -> tuple[int, ...]:
    """The lengths from ``start`` ticks into a beat that lead on to a later beat."""
    divisions = _COMPOUND_DIVISIONS if beat % 9 == 0 else _SIMPLE_DIVISIONS
    fillers = {beat, beat // divisions[0][0]}
    return tuple(
        length
        for length in sorted((known | fillers) - {0})
        if any(_fits(start, start + length, beat, parts) for parts in divisions)
        and ((start + length) % beat == 0 or _natural_lengths((start + length) % beat, beat, known))
    )


def _fits(start: int, end: int, beat: int, parts: Collection[int]) -> bool:
    """Whether an event keeps to a beat that is divided, step by step, into so many parts."""
    units = [beat, *(beat // each for each in parts if beat % each == 0)]
    if start % units[-1] or end % units[-1]:
        return False
    if start == 0:
        return end <= beat or end % min(units[:2]) == 0
    level = next(at for at, unit in enumerate(units) if start % unit == 0)
    stronger = start - start % units[level - 1] + units[level - 1]
    return end <= start + units[level] or end == stronger
