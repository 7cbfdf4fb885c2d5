"""Note values, and the ties, beams and tuplet brackets that join them. Time is in whole ticks."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, TypeVar

from musiclib.score.theory import NOTE_VALUE_QUARTERS, Meter

Item = TypeVar("Item")

_DOTTED_VALUES = sorted(
    (
        (Fraction(quarters) * (2 - Fraction(1, 2**dots)), name, dots)
        for name, quarters in NOTE_VALUE_QUARTERS.items()
        for dots in (0, 1)
        if quarters <= 8
    ),
    reverse=True,
)
_FLAGS = {name: rank - 5 for rank, name in enumerate(NOTE_VALUE_QUARTERS) if rank > 5}


class Value(NamedTuple):
    """A printed length."""

    ticks: int
    name: str  # such as "eighth"; empty if it is too short to have one
    dots: int
    tuplet: int  # 3 for a triplet, 1 for none

    @property
    def tuplet_span(self) -> int:
        """How many plain notes the tuplet's notes take the time of: 2 for 3, and 4 for 5 or 7."""
        return _span(self.tuplet)


Rhythm = tuple[tuple[int, Value, bool], ...]  # a voice's bar: each (start, value, is a note)


def _span(tuplet: int) -> int:
    return 1 << tuplet.bit_length() - 1


@lru_cache(maxsize=4096)
def longest_value(ticks: int, quarter: int) -> Value:
    """The longest value within ``ticks``, where a quarter note has ``quarter``."""
    length = Fraction(ticks, quarter)
    tuplet = length.denominator // (length.denominator & -length.denominator)
    scale = Fraction(_span(tuplet), tuplet)
    for quarters, name, dots in _DOTTED_VALUES:
        fitted = quarters * scale * quarter
        if fitted <= ticks and fitted.denominator == 1:
            return Value(int(fitted), name, dots, tuplet)
    return Value(ticks, "", 0, 1)


@lru_cache(maxsize=8192)
def tied_values(start: int, end: int, meter: Meter, quarter: int, is_rest: bool) -> list[Value]:
    """The values that fill a span of a bar, divided where a reader needs to see the beat."""
    beat = round(meter.beat_quarters * quarter)
    if meter.beat_quarters < 1:  # 3/8 is read as one beat, and 5/8 or 7/8 as it comes
        beat = round(meter.bar_quarters * quarter)
    values = []
    while start < end:
        whole = longest_value(end - start, quarter)
        if whole.ticks < end - start or not _reads_clearly(start, whole, beat, meter, is_rest):
            beats = (end - start) // beat
            if start % beat:
                whole = longest_value(min(end - start, -start % beat), quarter)
            elif beats:
                on_beats = (longest_value(n * beat, quarter) for n in range(min(beats, 12), 0, -1))
                fitting = (
                    each
                    for each in on_beats
                    if each.ticks % beat == 0 and _reads_clearly(start, each, beat, meter, is_rest)
                )
                whole = next(fitting, longest_value(beat, quarter))
        values.append(whole)
        start += whole.ticks
    return values


def _reads_clearly(start: int, value: Value, beat: int, meter: Meter, is_rest: bool) -> bool:
    """Whether a value may stand at ``start`` without a tie."""
    end = start + value.ticks
    if start // beat == (end - 1) // beat:
        return True
    if meter.is_compound:
        return start % beat == end % beat == 0
    if value.tuplet > 1:
        return start % value.ticks == 0 and not is_rest
    if is_rest:
        return start % value.ticks == 0 and not value.dots and meter.numerator != 3
    if start % beat == 0:
        return 2 * end % beat == 0
    crosses_middle = meter.numerator == 4 and start < 2 * beat < end
    return 2 * start % beat == 2 * end % beat == 0 and value.ticks < 2 * beat and not crosses_middle


def beams(rhythm: Rhythm, meter: Meter, quarter: int) -> list[list[str]]:
    """For each symbol, its beam at each level, in MusicXML's words.

    Flagged notes share beams within a beat, or within a bar of 3/8.
    """
    span = round(
        quarter * (meter.beat_quarters if meter.beat_quarters >= 1 else meter.bar_quarters)
    )
    if meter.beat_quarters < 1 and meter.numerator > 3:
        span = quarter
    flags = [_FLAGS.get(value.name, 0) * is_note for _, value, is_note in rhythm]
    marks: list[list[str]] = [[] for _ in rhythm]
    for level in range(1, max(flags) + 1):
        groups = [
            start // span if count >= level else None
            for (start, _, _), count in zip(rhythm, flags, strict=True)
        ]
        for index, mark in enumerate(_runs(groups, lambda group: group)):
            if mark:
                marks[index].append(mark)
            elif marks[index] and flags[index] >= level:
                marks[index].append(_hook(marks[index][0], *rhythm[index][:2]))
    return marks


def _hook(main_beam: str, start: int, value: Value) -> str:
    """A lone beam points into its group, or to the note with which it shares a longer value."""
    leads = main_beam == "begin" or (main_beam == "continue" and start % (2 * value.ticks) == 0)
    return "forward hook" if leads else "backward hook"


def brackets(rhythm: Rhythm, quarter: int) -> list[str]:
    """A tuplet's bracket runs until the time is a plain one again."""
    opened_at = 0

    def opening(symbol: tuple[int, Value, bool]) -> tuple[int, int] | None:
        nonlocal opened_at
        start, value, _ = symbol
        if 16 * start % quarter == 0:
            opened_at = start
        return (opened_at, value.tuplet) if value.tuplet > 1 else None

    return _runs(rhythm, opening)


def _runs(items: Sequence[Item], group_of: Callable[[Item], object]) -> list[str]:
    """Where each item stands in its group of two or more: begin, continue or end."""
    marks = []
    for group, members in groupby(items, group_of):
        count = len(list(members))
        grouped = group is not None and count > 1
        marks += ["begin", *["continue"] * (count - 2), "end"] if grouped else [""] * count
    return marks
