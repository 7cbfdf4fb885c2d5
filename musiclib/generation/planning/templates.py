"""Training melodies as templates for the shape of a new tune."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from musiclib.generation.events import Events
from musiclib.generation.grid import Grid, is_on_grid
from musiclib.models.line import TICKS_PER_QUARTER, Line
from musiclib.score.image.columns import REST
from musiclib.score.key import estimate_key
from musiclib.score.melody.rests import without_long_rests
from musiclib.score.model import DEFAULT_TEMPO_BPM, Floats, Score
from musiclib.score.theory import Meter

_CLEAR_PAUSE = 0.9  # in ``Template.pauses``: the note is about twice the usual length
_FEWEST_BARS = 4
_OPENING_NOTES, _FEWEST_PITCHES, _MOST_PITCH_CLASSES = 6, 7, 8
_MOST_BARS, _MOST_NOTES = 32, 260  # of a tune whose length is left to the template
_DANCE_BEATS_A_MINUTE = 110


@dataclass(frozen=True, eq=False)
class Template:
    """A training melody in C, from its first note, in whole bars of one meter.

    Attributes
    ----------
    piece : int
        Its number in the repertoire.
    grid : Grid
    events : Events
        They fill the grid, and the last is a note.
    is_whole : bool
        False if it was cut short at an irregular bar.
    final_rest : float
        How often its last note was doubled in length, to fill the last bar.
    sounding_shift : int
        The semitones from C back to where it was written.
    tempo_bpm : float
    """

    piece: int
    grid: Grid
    events: Events
    is_whole: bool
    final_rest: float
    sounding_shift: int
    tempo_bpm: float

    @classmethod
    def of(cls, piece: int, melody: Score, line: Line) -> Self:
        """The template of a melody, whose ``line`` is in C and keeps its pickup."""
        melody = without_long_rests(melody)
        bar, beat = int(line.bar_length[0]), int(line.beat_length[0])
        onset = line.onset - line.onset[0]
        position = (onset + line.position[0]) % bar
        regular = (position == line.position) & (line.bar_length == bar)
        is_whole = bool(regular.all())
        stop = len(line) if is_whole else int(regular.argmin())
        if onset[stop - 1] < _FEWEST_BARS * bar:
            stop = len(line)
        kept = is_on_grid(position, beat) & (np.arange(len(line)) < stop)
        pickup = int(-position[0] % bar) if kept[0] else 0
        kept[0] = True
        last = np.flatnonzero(kept & (line.symbol != REST))[-1]
        kept[last + 1 :] = False
        bars = max(onset[last] // bar + 1, round((onset[last] + line.length[last]) / bar - 0.3))
        grid = Grid(_meter_of(melody, bar), int(bars), line.key.mode, pickup)
        events = Events.of(line.symbol[kept], onset[kept], grid.end)
        shift = int(melody.pitch[0] - line.symbol[0])
        final_rest = max(float(np.log2(events.length[-1] / max(line.length[last], 1))), 0)
        return cls(piece, grid, events, is_whole, final_rest, shift, melody.tempo_bpm)

    @cached_property
    def ends_on_tonic(self) -> bool:
        """Whether its last note is the tonic."""
        return bool(self.events.symbol[-1] % 12 == self.grid.key.tonic)

    @cached_property
    def has_cadence(self) -> bool:
        """Whether its ending is one to imitate, and not a cut or a lead back to the start."""
        return self.ends_on_tonic or (self.is_whole and self.pauses[-1] >= _CLEAR_PAUSE)

    @cached_property
    def has_doubtful_key(self) -> bool:
        """Whether it ends off the tonic, and its notes alone suggest another key."""
        if self.ends_on_tonic:
            return False
        events = self.events
        onset, length = np.array([events.onset, events.length])[:, events.notes] / TICKS_PER_QUARTER
        return estimate_key(onset, length, events.pitches, None) != self.grid.key

    @cached_property
    def mean_pitch(self) -> float:
        """The middle of its register, in C."""
        return float(self.events.pitches.mean())

    @cached_property
    def _last_notes(self) -> np.ndarray:
        """For each bar, the last note to start before its end, counted among the notes."""
        ends = self.grid.bar * np.arange(1, self.grid.bars + 1)
        return self.events.note_onsets.searchsorted(ends) - 1

    @cached_property
    def pauses(self) -> Floats:
        """After 0, 1, 2… bars, the time that the last note has had, in doublings of the usual."""
        onsets = self.events.note_onsets
        ends = self.grid.bar * np.arange(1, self.grid.bars + 1)
        usual = np.median(np.diff(onsets, append=self.grid.end))
        pauses = np.log2(np.clip((ends - onsets[self._last_notes]) / usual, 0.25, 4))
        return np.append(0, pauses)

    @cached_property
    def bar_contents(self) -> list[bytes]:
        """For each bar, something that is equal for equal bars."""
        bar, position = np.divmod(self.events.onset, self.grid.bar)
        edges = bar.searchsorted(np.arange(1, self.grid.bars))
        return [each.tobytes() for each in np.split(position * 256 + self.events.symbol, edges)]

    def closes_after(self, bars: int) -> bool:
        """Whether a section ends there, on the note that the whole melody ends on."""
        pitches = self.events.pitches
        return bool(
            (pitches[self._last_notes[bars - 1]] - pitches[-1]) % 12 == 0
            and self.pauses[bars] >= min(self.pauses[-1], _CLEAR_PAUSE)
            and (bars % 4 == 0 or self.pauses[bars] >= self.pauses[-1] > 0)
        )

    @cached_property
    def is_clear(self) -> bool:
        """Whether it is easy to follow: square, diatonic, and with an opening that returns."""
        pitches = self.events.pitches
        return (
            pitches[:_OPENING_NOTES].tobytes() in pitches[_OPENING_NOTES:].tobytes()
            and self.natural_bars % 2 == 0
            and len(np.unique(pitches)) >= _FEWEST_PITCHES
            and len(np.unique(pitches % 12)) <= _MOST_PITCH_CLASSES
        )

    @cached_property
    def natural_bars(self) -> int:
        """Its own length, or a usual one if that is too long or too short to take in."""
        own = self.grid.bars
        notes_a_bar = len(self.events) / own
        for bars in (own, 32, 16):
            if _FEWEST_BARS <= bars <= min(own, _MOST_BARS, _MOST_NOTES / notes_a_bar):
                return bars
        return 2 * _FEWEST_BARS


def _meter_of(melody: Score, bar: int) -> Meter:
    meters = (each.meter for each in melody.bar_runs)
    return min(meters, key=lambda meter: abs(Grid(meter, 1, "major").bar - bar))


def tempo_for(templates: Sequence[Template], meter: Meter) -> float:
    """The median tempo of these pieces in quarters a minute, or else one that suits the beat.

    Most folk collections state none. A beat longer than a quarter is then taken as a dance's.
    """
    stated = [
        each.tempo_bpm
        for each in templates
        if each.tempo_bpm != DEFAULT_TEMPO_BPM and each.grid.meter == meter
    ]
    if stated:
        return float(np.clip(round(np.median(stated)), 30, 300))
    is_theirs = any(each.grid.meter == meter for each in templates)
    if is_theirs and meter.beat_quarters > 1 and meter.bar_quarters <= 6 and meter != Meter(3, 2):
        return _DANCE_BEATS_A_MINUTE * meter.beat_quarters
    return DEFAULT_TEMPO_BPM
