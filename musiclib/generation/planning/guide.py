"""The guide: a template, fitted to a tune's meter, pickup, length and form."""

import itertools
from dataclasses import dataclass

import numpy as np

from musiclib.generation.events import Events
from musiclib.generation.grid import Grid
from musiclib.generation.planning.form import Section
from musiclib.generation.planning.templates import Template
from musiclib.score.image.columns import REST
from musiclib.score.model import Ints

_JOINS_COMPARED = 8
_STRAIN_BARS = 8


@dataclass(frozen=True, eq=False)
class Guide:
    """A template's events, rearranged to fill a grid.

    A bar may repeat another only if they have the same number in ``groups``. A chosen form has
    ``returns``, as (start, stop, lag) in ticks. A blend ``is_quoted``: it is to be recognised.
    """

    events: Events
    groups: Ints
    returns: tuple[tuple[int, int, int], ...] = ()
    is_quoted: bool = False


def guide_from(template: Template, grid: Grid, sections: list[Section] | None = None) -> Guide:
    """The template in these bars, and in this form if one is given."""
    events = _in_meter(template, grid)
    loops = max(grid.bars // template.grid.bars - 1, 0)
    looped = loops * template.grid.bars
    bars = [*range(template.grid.bars)] * loops + _spliced(template, grid.bars - looped)
    events = _with_pickup(_select(events, bars, grid.bar), template, grid)
    if sections:
        return _in_form(events, grid, sections)
    times_through = {
        bar: itertools.count() for bar in bars
    }  # A bar that is used again gets new notes.
    return Guide(events, np.array([next(times_through[bar]) for bar in bars]))


def _in_meter(template: Template, grid: Grid) -> Events:
    """The events, or for another meter, those that sound on its beats at each place in the bar."""
    own, events = template.grid, template.events
    if (own.bar, own.beat) == (grid.bar, grid.beat):
        return events
    beats = np.arange(0, own.bars * grid.bar, grid.beat)
    sounding = events.index_at(own.pickup + beats * own.bar // grid.bar)
    struck = np.diff(sounding, prepend=-1) > 0
    return Events.of(events.symbol[sounding[struck]], beats[struck], own.bars * grid.bar)


def _spliced(template: Template, count: int) -> list[int]:
    """``count`` of its bars: the opening and the ending, joined where phrases end.

    A longer tune goes through the stretch between the joins twice, and a shorter one leaves it out.
    A first section that closes in time needs no join, unless it is one strain played twice.
    """
    own = template.grid.bars
    contents, half = template.bar_contents, count // 2
    if count == own or (
        count < own
        and template.closes_after(count)
        and (count <= _STRAIN_BARS or contents[: half - 1] != contents[half : count - 1])
    ):
        return list(range(count))
    edges = np.arange(own + 1)
    strength = template.pauses + 0.5 * (edges % 2 == 0) + 0.5 * (edges % 4 == 0)
    leave = np.arange(max(count - own, 0), min(count - 1, own) + 1)
    rejoin = leave + own - count
    fitness = strength[leave] + strength[rejoin] + leave / count - 2 * (count - leave == 1)
    choices = [
        (fitness[at], [*range(leave[at]), *range(rejoin[at], own)])
        for at in np.argsort(-fitness)[:_JOINS_COMPARED]
    ]

    def worth(choice: tuple[float, list[int]]) -> float:
        """Of two good joins, the better leaves out repeats rather than new bars."""
        return choice[0] + 4 * min(len({contents[at] for at in choice[1]}) / count, 0.75)

    return max(choices, key=worth)[1]


def _select(events: Events, bars: list[int], bar: int) -> Events:
    runs = np.split(np.array(bars), np.flatnonzero(np.diff(bars) != 1) + 1)
    return Events.join(events.between(run[0] * bar, (run[-1] + 1) * bar) for run in runs)


def _with_pickup(events: Events, template: Template, grid: Grid) -> Events:
    """The events moved so that their barlines are the grid's, between a first and last note."""
    own = template.grid
    early = (own.pickup if (own.bar, own.beat) == (grid.bar, grid.beat) else 0) - grid.pickup
    if abs(early) > grid.bar / 2 and grid.bars > 1:
        early -= grid.bar * int(np.sign(early))
    pitches = (events if len(events.notes) else template.events).pitches
    moved = events.between(early, early + grid.end)
    return _from_note_to_note(moved, int(pitches[0]), int(pitches[-1]))


def _from_note_to_note(events: Events, first: int, last: int) -> Events:
    """The events with no rest at either end, and ``last`` as their last pitch."""
    symbol = events.symbol.copy()
    symbol[0] = first if symbol[0] == REST else symbol[0]
    stop = np.flatnonzero(symbol != REST)[-1] + 1
    symbol[stop - 1] = last
    return Events.of(symbol[:stop], events.onset[:stop], events.end)


def _in_form(events: Events, grid: Grid, sections: list[Section]) -> Guide:
    """A new letter keeps the bars at its place. A primed one keeps only their second half."""
    ending = sections[-1]
    bars, groups = np.arange(grid.bars), np.zeros(grid.bars, np.int64)
    returns = []
    for number, section in enumerate(sections):
        place = np.arange(section.first_bar, section.stop_bar)
        groups[place] = number
        if section.label == ending.label and section.bars == ending.bars:
            closing = place[len(place) // 2 :]
            bars[closing] = np.arange(grid.bars - len(closing), grid.bars)
        kin = [each for each in sections[:number] if each.letter == section.letter]
        if kin:
            source = next((each for each in kin if each.label == section.label), kin[0])
            is_exact = (source.label, source.bars) == (section.label, section.bars)
            shared = np.arange(section.bars if is_exact else min(section.bars // 2, source.bars))
            bars[place[shared]] = bars[source.first_bar + shared]
            groups[place[shared]] = groups[source.first_bar + shared]
            start, lag = section.first_bar * grid.bar, section.first_bar - source.first_bar
            returns += [(start, start + len(shared) * grid.bar, lag * grid.bar)] * bool(len(shared))
    first, last = events.pitches[[0, -1]].tolist()
    parts = (_select(events, bars[s.first_bar : s.stop_bar].tolist(), grid.bar) for s in sections)
    return Guide(_from_note_to_note(Events.join(parts), first, last), groups, tuple(returns))
