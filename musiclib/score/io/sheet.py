"""A score as it is written, bar by bar: what the notation readers fill in before it is played."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Flag, auto
from itertools import pairwise

from musiclib.score.model import TEMPO_RANGE_BPM
from musiclib.score.theory import Key, Meter

TIE_START, TIE_STOP = 1, 2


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
    bpm_at: dict[float, float] = field(default_factory=dict)  # by quarters into the bar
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
            self.bpm_at[offset_quarters] = bpm


@dataclass(slots=True)
class Staff:
    """One staff. Ties may cross between the staves of one ``instrument``."""

    name: str
    instrument: int
    rank: int = 0  # within the instrument, from the top
    is_tablature: bool = False


@dataclass
class Sheet:
    """Bars, staves and sounding notes.

    ``notes`` is flat, six numbers a note: bar, quarters into it, duration, pitch, staff, tie flags.
    """

    title: str = ""
    known_key: Key | None = None
    form: list[range] = field(default_factory=list)  # sections of bars as played, if it is given
    bars: list[Bar] = field(default_factory=list)
    staves: list[Staff] = field(default_factory=list)
    notes: array = field(default_factory=lambda: array("d"))

    def bar(self, index: int) -> Bar:
        """The bar at ``index``, added if it is new."""
        while len(self.bars) <= index:
            self.bars.append(Bar())
        return self.bars[index]

    def arrange(self, section_starts: dict[str, int], order: Iterable[str]) -> None:
        """Play named sections in ``order``, after any bars that come before the first."""
        starts = sorted({*section_starts.values(), len(self.bars)})
        stops = dict(pairwise(starts))
        named = [section_starts.get(name, -1) for name in order]
        played = [range(start, stops[start]) for start in named if start in stops]
        self.form = [range(starts[0]), *played] if played else []
