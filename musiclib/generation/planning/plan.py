"""The plan of a tune: what repeats, where its phrases end, and the notes that it must arrive at."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from musiclib.generation.events import Events
from musiclib.generation.grid import Grid
from musiclib.generation.planning.gap import Gap
from musiclib.generation.planning.repeats import Repeat
from musiclib.models.line import PITCHES
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats, Ints
from musiclib.score.phrases import phrase_bars, phrase_starts

_FEWEST_BEFORE_A_CADENCE = 4  # notes in a phrase, if the way into its last is to be planned too
_FIFTH = 7
_PITCH = np.arange(PITCHES)


@dataclass(frozen=True)
class Goal:
    """A pitch to arrive at, in the ``role`` that ``GOAL_WEIGHTS`` names."""

    pitch: int
    role: str

    @property
    def is_firm(self) -> bool:
        """Whether it stands even if the model finds it implausible."""
        return _RANK[self.role] >= _RANK["cadence"]

    @property
    def weights(self) -> Floats:
        """A weight for each pitch, which is 1 for the goal's own."""
        distance = np.abs(_PITCH - self.pitch)
        near, far = GOAL_WEIGHTS[self.role]
        weights = np.where(distance == 0, 1, np.where(distance <= 2, near, far))
        return np.where(distance == 12, np.maximum(weights, 1e-3), weights)


# The weights of a pitch that is a step from the goal, and of any other. A later role overrides an
# earlier one.
GOAL_WEIGHTS = {
    "join": (0.3, 0.03),
    "leap": (0.1, 0.05),
    "first note": (0.02, 0.02),
    "lowest note": (0.03, 0.01),
    "highest note": (0.03, 0.01),
    "approach": (0.02, 0.02),
    "cadence": (0.003, 0.003),
    "last note": (0.0, 0.0),
    "given note": (0.0, 0.0),
}
_RANK = {role: rank for rank, role in enumerate(GOAL_WEIGHTS)}


@dataclass(frozen=True, eq=False)
class Plan:
    """What is settled before any note is drawn. Times are in ticks, and pitches in C.

    Attributes
    ----------
    gap : Gap
    rhythms : dict
        The ``rhythm_codes`` of the events whose length is fixed, by onset.
    goals : dict
        The goals, by onset. A note starts at each.
    onsets : frozenset of int
        Other times at which an event must start.
    repeats : list of Repeat
    phrase_starts : list of int
        Empty if there is no form.
    guide : Events or None
        The guide's events, unless the model is unaided. They lend their lengths, and with a form
        also their contour and harmony, bar by bar.
    pitches : ndarray of int
        A sample of the pitches whose range and scale the tune takes.
    quotes_guide : bool
        Whether the guide's own notes are favoured, rather than avoided.
    """

    gap: Gap
    pitches: Ints
    rhythms: dict[int, int]
    goals: dict[int, Goal]
    onsets: frozenset[int] = frozenset()
    repeats: list[Repeat] = field(default_factory=list)
    phrase_starts: list[int] = field(default_factory=list)
    guide: Events | None = None
    quotes_guide: bool = False

    @property
    def grid(self) -> Grid:
        """The tune's bars."""
        return self.gap.grid

    @property
    def has_form(self) -> bool:
        """Whether it has phrases, and so follows its guide bar by bar."""
        return bool(self.phrase_starts)

    @cached_property
    def _repeat_starts(self) -> list[int]:
        return [each.start for each in self.repeats]

    def repeat_at(self, time: int) -> Repeat | None:
        """The repeat that is under way at a time."""
        at = bisect_right(self._repeat_starts, time) - 1
        return self.repeats[at] if at >= 0 and time < self.repeats[at].stop else None

    def holding(self, start: int, stop: int) -> "Plan":
        """The plan with one note from ``start`` to ``stop``, in place of what it had there."""
        before = [replace(each, stop=min(each.stop, start)) for each in self.repeats]
        after = [replace(each, start=max(each.start, stop)) for each in self.repeats]
        return replace(
            self,
            rhythms={at: code for at, code in self.rhythms.items() if not start < at < stop}
            | {start: 2 * (stop - start)},
            goals={at: goal for at, goal in self.goals.items() if not start < at < stop},
            onsets=frozenset(at for at in self.onsets if not start < at < stop),
            repeats=[each for each in before + after if each.start < each.stop],
        )


def ending_only(gap: Gap, pitches: Ints, onset: int, pitch: int) -> Plan:
    """The plan of a tune with no form, which knows only its last note."""
    return Plan(gap, pitches, {onset: 2 * (gap.stop - onset)}, {onset: Goal(pitch, "last note")})


def plan_from(
    events: Events, gap: Gap, pitches: Ints, repeats: list[Repeat], sections: list[int]
) -> Plan:
    """The plan that follows a guide's events. A chosen form gives the times of ``sections``."""
    notes = events.notes
    onsets = events.onset[notes]
    if sections:
        starts = np.unique(np.minimum(onsets.searchsorted(sections), len(notes) - 1))
    else:
        starts = _phrase_starts(events, gap.grid, repeats)
    cadences = np.append(notes[starts[1:] - 1], notes[-1])

    roles = {int(notes[0]): "first note"}
    _assign(roles, _joins(events, repeats), "join")
    leaps = np.flatnonzero(np.abs(np.diff(events.pitches)) > _FIFTH)
    _assign(roles, notes[np.concatenate([leaps, leaps + 1])], "leap")
    _assign(roles, notes[[events.pitches.argmin()]], "lowest note")
    _assign(roles, notes[[events.pitches.argmax()]], "highest note")
    last_notes = np.append(starts[1:], len(notes)) - 1
    _assign(
        roles, notes[last_notes[last_notes - starts >= _FEWEST_BEFORE_A_CADENCE] - 1], "approach"
    )
    _assign(roles, cadences, "cadence")
    fixed = np.zeros(len(events), bool)
    fixed[[*cadences, *notes[-2:]]] = True
    fixed[1:] |= fixed[:-1] & (events.symbol[1:] == REST)
    edges = [time for each in repeats for time in (each.start, each.stop)]
    edges += [time - each.lag for each in repeats for time in (each.start, each.stop)]
    required = np.isin(events.onset, [*edges, *onsets[starts]])

    # Whatever a repeat must do is asked of its source, where the notes are drawn.
    for repeat in reversed(repeats):
        for at in reversed(range(*events.onset.searchsorted([repeat.start, repeat.stop]))):
            source = int(events.onset.searchsorted(events.onset[at] - repeat.lag))
            if events.rhythm[source] != events.rhythm[at]:  # given notes stand in its place
                continue
            fixed[source] |= fixed[at]
            required[source] |= required[at] or at in roles
            if repeat.steps is not None and at in roles:
                _assign(roles, np.array([source]), roles[at])
    roles[int(notes[-1])] = "last note"
    last = int(onsets[-1])

    return Plan(
        gap,
        pitches,
        dict(zip(events.onset[fixed].tolist(), events.rhythm[fixed].tolist(), strict=True)),
        {int(events.onset[at]): Goal(int(events.symbol[at]), role) for at, role in roles.items()},
        frozenset(events.onset[required].tolist()),
        [replace(each, stop=min(each.stop, last)) for each in repeats if each.start < last],
        sections or onsets[starts].tolist(),
        events,
    )


def _phrase_starts(events: Events, grid: Grid, repeats: list[Repeat]) -> Ints:
    """The notes that start phrases. A long repeat is likely to, and so is its source."""
    usual = phrase_bars(grid.meter)
    long = [each for each in repeats if each.steps == 0 and each.stop - each.start >= 2 * grid.bar]
    hints = [(each.start - lag) / grid.bar for each in long for lag in (0, each.lag)]
    hints = [each for each in hints if each % 1 == 0]
    onset_bars = events.note_onsets / grid.bar
    return np.array(phrase_starts(onset_bars, events.end / grid.bar, usual, hints=hints))


def _assign(roles: dict[int, str], events: Ints, role: str) -> None:
    for at in events.tolist():
        roles[at] = max(role, roles.get(at, role), key=_RANK.__getitem__)


def _joins(events: Events, repeats: list[Repeat]) -> Ints:
    """The notes on both sides of each place where one repeat runs into another.

    No note is drawn there that could lead from the one to the other.
    """
    pitched = [each for each in repeats if each.steps is not None]
    times = {each.start for each in pitched} & {each.stop for each in pitched}
    after = events.note_onsets.searchsorted(sorted(times))
    return events.notes.take(np.concatenate([after - 1, after]), mode="clip")
