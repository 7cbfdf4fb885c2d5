"""A score as it is written, bar by bar: what the notation readers fill in before it is played."""

import re
import struct
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from musiclib.score.theory import Key, Meter
from musiclib.score.timeline import TEMPO_RANGE_BPM

TIE_START, TIE_STOP = 1, 2
VELOCITY_A_PERCENT = 0.9  # MusicXML counts loudness in percent of a forte
DYNAMIC_VELOCITIES = {"ppp": 24, "pp": 36, "p": 49, "mp": 64, "mf": 80, "f": 96, "ff": 112}
DYNAMIC_VELOCITIES |= {"fff": 126, "pppp": 16, "ffff": 127, "fp": 49, "sfp": 49, "sfpp": 36}

# In the order of the arguments of ``WrittenNotes.add``.
_COLUMNS = (
    *("bar", "onset_quarters", "duration_quarters", "pitch", "part"),
    *("spelling", "tie", "sung", "velocity"),
)
_OFFSETS = {name: offset for offset, name in enumerate(_COLUMNS)}
_pack_row = struct.Struct(f"{len(_COLUMNS)}d").pack


class Sign(Flag):
    """Marks that steer the player. A segno or coda opens its bar; the others act at its end."""

    NONE = 0
    SEGNO = auto()
    CODA = auto()
    TO_CODA = auto()
    FINE = auto()
    DA_CAPO = auto()
    DAL_SEGNO = auto()
    AL_FINE = auto()
    AL_CODA = auto()


_SIGN_WORDS = {
    Sign.DA_CAPO: re.compile(r"\bda capo\b|(^|\s)d\. ?c\b|^dc\b"),
    Sign.DAL_SEGNO: re.compile(r"\bdal segno\b|(^|\s)d\. ?s\b|^ds\b"),
    Sign.AL_FINE: re.compile(r"\bal fine\b"),
    Sign.AL_CODA: re.compile(r"\bal(la)? coda\b"),
    Sign.FINE: re.compile(r"^\W*fine\W*$"),
    Sign.TO_CODA: re.compile(r"^\W*(to|al|alla) coda\W*$"),
}
_ANY_SIGN_WORD = re.compile("|".join(each.pattern for each in _SIGN_WORDS.values()))


@lru_cache(maxsize=1024)
def signs_in_words(text: str) -> Sign:
    """The signs that a direction such as "D.S. al Coda" spells out."""
    text = text.strip().lower()
    signs = Sign.NONE
    if _ANY_SIGN_WORD.search(text):
        for sign, pattern in _SIGN_WORDS.items():
            if pattern.search(text):
                signs |= sign
    return signs


def passes_in_words(text: str) -> frozenset[int]:
    """The passes that an ending's label names: "1, 2" or "1.-3."."""
    spans = re.findall(r"(\d{1,2})(?:\.?\s*[-–]\s*(\d{1,2}))?", text)
    return frozenset(n for first, last in spans for n in range(int(first), int(last or first) + 1))


@dataclass(slots=True)
class Bar:
    """One bar, across all parts."""

    filled_quarters: float = 0.0  # the longest voice; 0 if only whole-bar rests stand in it
    rest_quarters: float = 0.0  # the length given to a whole-bar rest
    meter: Meter | None = None  # set where it changes
    sharps: int | None = None  # the key signature, set where it changes
    mode: str = ""  # of that signature, if it is named
    tempos: dict[float, float] | None = None  # in bpm, by quarters into the bar
    starts_section: bool = False  # an end repeat with no start goes back no further
    starts_repeat: bool = False
    repeat_times: int = 0  # how often the passage that ends here is played; 0 without a repeat
    repeats_after_jump: bool = False
    starts_ending: frozenset[int] | None = None  # its passes; empty if they are not named
    stops_ending: bool = False
    signs: Sign = Sign.NONE
    segno_name: str = ""
    dal_segno_name: str = ""

    def set_tempo(self, offset_quarters: float, bpm: float) -> None:
        """Change the tempo, unless it is one that nobody could play."""
        if TEMPO_RANGE_BPM[0] <= bpm <= TEMPO_RANGE_BPM[1]:
            self.tempos = self.tempos or {}
            self.tempos[offset_quarters] = bpm


@dataclass(slots=True)
class Staff:
    """One staff. Ties may cross between the staves of one ``instrument``."""

    name: str
    instrument: int
    rank: int = 0  # within the instrument, from the top
    is_tablature: bool = False
    program: int | None = None


class WrittenNotes:
    """A note table that grows a row at a time, with two more columns: ``bar`` and ``tie``.

    Its ``part`` is the note's staff.
    """

    def __init__(self) -> None:
        self._cells = array("d")

    def __len__(self) -> int:
        return len(self._cells) // len(_OFFSETS)

    def __getitem__(self, cell: tuple[int, str]) -> float:
        return self._cells[cell[0] * len(_OFFSETS) + _OFFSETS[cell[1]]]

    def __setitem__(self, cell: tuple[int, str], value: float) -> None:
        self._cells[cell[0] * len(_OFFSETS) + _OFFSETS[cell[1]]] = value

    def add(
        self,
        bar: int,
        onset_quarters: float,
        duration_quarters: float,
        pitch: int,
        staff: int,
        spelling: int,
        tie: int,
        sung: bool = False,
        velocity: int = 0,
    ) -> None:
        """Add a note, timed from the start of its bar. Dynamic marks fill in a velocity of 0."""
        self._cells.frombytes(
            _pack_row(
                bar, onset_quarters, duration_quarters, pitch, staff, spelling, tie, sung, velocity
            )
        )

    def table(self) -> NDArray[np.void]:
        """The notes, as a structured array of floats."""
        return np.frombuffer(self._cells, [(name, np.float64) for name in _OFFSETS])


class Melisma:
    """Follows one voice, to tell which of its notes without a syllable are still sung.

    Many files leave out the line that extends a syllable, so one lasts until a rest or the end of
    the next bar. With that line or a hyphen it lasts longer, and a hyphen also outlasts rests.
    """

    _LONGEST_BARS = 8

    def __init__(self) -> None:
        self.last_bar = -1
        self.within_word = False

    def start(self, bar: int, *, within_word: bool, extended: bool = False) -> None:
        """Take in a syllable."""
        self.last_bar = bar + (self._LONGEST_BARS if within_word or extended else 1)
        self.within_word = within_word

    def rest(self) -> None:
        """Take in a rest."""
        if not self.within_word:
            self.last_bar = -1


@dataclass
class Sheet:
    """Bars, staves, sounding notes and dynamic marks."""

    title: str = ""
    known_key: Key | None = None
    form: list[range] = field(default_factory=list)  # sections of bars as played, if it is given
    bars: list[Bar] = field(default_factory=list)
    staves: list[Staff] = field(default_factory=list)
    notes: WrittenNotes = field(default_factory=WrittenNotes)
    # For each instrument, the velocity from a bar and a time in it on.
    dynamics: dict[int, dict[tuple[int, float], float]] = field(default_factory=dict)

    def bar(self, index: int) -> Bar:
        """The bar at ``index``, added if it is new."""
        while len(self.bars) <= index:
            self.bars.append(Bar())
        return self.bars[index]

    def set_dynamic(self, instrument: int, bar: int, offset_quarters: float, level: float) -> None:
        """Change an instrument's velocity, if ``level`` is one."""
        if level >= 1:
            self.dynamics.setdefault(instrument, {})[bar, offset_quarters] = min(level, 127)

    def arrange(self, section_starts: dict[str, int], order: Iterable[str]) -> None:
        """Play named sections in ``order``, after any bars that come before the first."""
        starts = sorted({*section_starts.values(), len(self.bars)})
        stops = dict(pairwise(starts))
        named = [section_starts.get(name, -1) for name in order]
        played = [range(start, stops[start]) for start in named if start in stops]
        self.form = [range(starts[0]), *played] if played else []
