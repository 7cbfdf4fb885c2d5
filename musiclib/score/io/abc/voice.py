"""Reading the music of one ABC voice into a sheet."""

import re
from array import array
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from musiclib.score.io.abc.fields import ACCIDENTALS
from musiclib.score.io.sheet import (
    DYNAMIC_VELOCITIES,
    TIE_START,
    Bar,
    Melisma,
    Sheet,
    Sign,
    passes_in_words,
    signs_in_words,
)
from musiclib.score.theory import LETTER_FIFTHS, LETTER_SEMITONES, Meter, fifths_in

_LENGTH = r"\d*/*\d*"
_NOTE = re.compile(rf"(\^\^?|__?|=)?([A-Ga-g])([,']*)({_LENGTH})(-?)")
_PASSES = r"\d(?:[,-]\d)*"
TOKEN = re.compile(
    rf"""(?P<note>{_NOTE.pattern})
    | (?P<field>\[[A-Za-z]:[^\]]{{0,300}}\])
    | (?P<barline>(?:(?::+\ ?)?\[?\|[|\]]*(?::+|\ :+(?![:|]))?|::+|:\])
                  (?:\ ?\[?{_PASSES})?|\[{_PASSES})
    | (?P<chord>\[[^\]\[|]*\]{_LENGTH})
    | (?P<rest>[zx]{_LENGTH}|[ZX]\d*)
    | (?P<tuplet>\([2-9]\d?(?::\d*){{0,2}})
    | (?P<broken>>+|<+)
    | (?P<words>"[^"]*"|![^!|\s]+!|\+[^+|\s]+\+|[SO])
    | (?P<tie>-)
    | (?P<overlay>&)
    | \{{[^{{}}]*\}}""",
    re.VERBOSE,
)
_DECORATION_SIGNS = {
    **dict.fromkeys(("S", "segno"), Sign.SEGNO),
    **dict.fromkeys(("O", "coda"), Sign.CODA),
    "dacapo": Sign.DA_CAPO,
    "dacoda": Sign.TO_CODA,
}
_SYLLABLE = re.compile(r"[|*_]|(?:\\-|[^\s|*_-])+-?|-")
_REST = -1
_TUPLET_SPANS = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}  # the others depend on the meter


@dataclass
class Voice:
    """One voice's place in the tune, and the settings in force for it."""

    sheet: Sheet
    staff: int = 0
    meter: Meter | None = None
    unit_quarters: float = 0.0  # 0 until the header has given or implied it
    signature: dict[str, int] = field(default_factory=dict)
    transpositions: dict[str, int] = field(default_factory=dict)  # semitones, by their cause
    transposition: int = 0  # their sum
    fifths: int = 0  # and what that does to a note's spelling
    accidental_reach: str = "pitch"  # within a bar: every octave, its own "octave", or "not" at all
    is_drums: bool = False
    program: int | None = None
    bar_index: int = 0
    time: float = 0.0
    _accidentals: dict[object, int] = field(default_factory=dict)
    _tuplet: tuple[int, float] = (0, 1.0)  # notes left, and their factor
    _next_factor: float = 1.0
    _last_quarters: float = 0.0
    _last_notes: dict[int, int] = field(default_factory=dict)  # their rows, by natural pitch
    # For ``w:`` lines to follow: the row of each note or chord, or ``_REST``.
    _placed: array = field(default_factory=lambda: array("i"))
    _line_start: int = 0  # where the latest line of music starts among them

    @property
    def bar(self) -> Bar:
        """The bar being filled."""
        return self.sheet.bar(self.bar_index)

    def read(self, kind: str | None, text: str) -> None:
        """Take in one match of ``TOKEN``."""
        match kind:
            case "note":
                self._play(_NOTE.findall(text), 1)
            case "chord":
                notes, _, length = text.rpartition("]")
                self._play(_NOTE.findall(re.sub(r'![^!]*!|"[^"]*"', "", notes)), _factor(length))
            case "rest":
                self._rest(text)
            case "barline":
                self._barline(text)
            case "tuplet":
                self._start_tuplet(text)
            case "broken":
                self._break_rhythm(text)
            case "tie":
                for start in self._last_notes.values():
                    self.sheet.notes[start, "tie"] = TIE_START
            case "words":
                words = text.strip('"!+^_<>@')
                if text[0] != '"' and (level := DYNAMIC_VELOCITIES.get(words)):
                    self.sheet.set_dynamic(self.staff, self.bar_index, self.time, level)
                signs = _DECORATION_SIGNS.get(words) or signs_in_words(words)
                self.bar.signs |= Sign.TO_CODA if signs == Sign.CODA and self.time else signs
            case "overlay":
                self.bar.filled_quarters = max(self.bar.filled_quarters, self.time)
                self.time = 0.0

    def end_bar(self) -> None:
        """Move to the next bar, if anything has been put in this one."""
        if self.time:
            self.bar.filled_quarters = max(self.bar.filled_quarters, self.time)
            self.bar_index += 1
        self.time, self._accidentals = 0.0, {}

    def on_staff(self, staff: int) -> "Voice":
        """A new voice with this one's settings."""
        settings = self.meter, self.unit_quarters, self.signature
        voice = Voice(self.sheet, staff, *settings, accidental_reach=self.accidental_reach)
        voice.is_drums = self.is_drums
        voice.transpose(self.transpositions)
        return voice

    def transpose(self, moves: dict[str, int]) -> None:
        """Set some of the ``transpositions``."""
        self.transpositions |= moves
        self.transposition = sum(self.transpositions.values())
        self.fifths = fifths_in(self.transposition)

    def start_line(self) -> None:
        """Mark where a line of music starts, for the words under it."""
        self._line_start = len(self._placed)

    def sing(self, words: str) -> None:
        """Mark the notes that a ``w:`` line's syllables fall on, from the latest line's first."""
        notes, melisma = self.sheet.notes, Melisma()
        syllables = deque(_SYLLABLE.findall(words))
        bar = -1
        for place in range(self._line_start, len(self._placed)):
            row = self._placed[place]
            if row == _REST:
                melisma.rest()
                continue
            earlier_bar, bar = bar, int(notes[row, "bar"])
            if syllables and syllables[0] == "|" and bar != earlier_bar:
                syllables.popleft()
            syllable = syllables.popleft() if syllables and syllables[0] != "|" else ""
            if syllable not in ("", "*"):
                melisma.start(bar, within_word=syllable.endswith("-"))
            elif not syllables:
                break
            if bar <= melisma.last_bar:
                for each in self._chord_rows(row):
                    notes[each, "sung"] = True

    def _chord_rows(self, first: int) -> Iterator[int]:
        notes, place = self.sheet.notes, ("bar", "onset_quarters", "part")
        for row in range(first, len(notes)):
            if any(notes[row, name] != notes[first, name] for name in place):
                break
            yield row

    def _unit(self) -> float:
        """The length of the next plain note, within any tuplet or broken rhythm."""
        left, factor = self._tuplet
        self._tuplet = (left - 1, factor)
        unit = self.unit_quarters * self._next_factor * (factor if left > 0 else 1)
        self._next_factor = 1.0
        return unit

    def _play(self, notes: list[tuple[str, ...]], factor: float) -> None:
        if not notes:
            return
        unit, written, before = self._unit() * factor, self.sheet.notes, self._last_notes
        self._last_notes = {}
        if not self.is_drums:
            self._placed.append(len(written))
        for accidental, letter, octaves, length, tie in notes:
            name = letter.upper()
            natural = LETTER_SEMITONES[name] + (72 if letter != name else 60) + self.transposition
            natural += 12 * (octaves.count("'") - octaves.count(","))
            reach = name if self.accidental_reach == "pitch" else natural
            if accidental:
                self._accidentals[reach] = ACCIDENTALS[accidental]
            pitch = natural + self._accidentals.get(reach, self.signature.get(name, 0))
            if self.accidental_reach == "not":
                self._accidentals.clear()
            if not accidental and natural in before and written[before[natural], "tie"]:
                pitch = int(written[before[natural], "pitch"])  # a tie carries its accidental
            if not 0 <= pitch <= 127:
                raise ValueError(pitch)
            if not self.is_drums:
                self._last_notes[natural] = len(written)
                duration, flags = unit * _factor(length), TIE_START if tie else 0
                spelling = LETTER_FIFTHS[name] + 7 * (pitch - natural) + self.fifths
                written.add(self.bar_index, self.time, duration, pitch, self.staff, spelling, flags)
        self._last_quarters = unit * _factor(notes[0][3])
        self.time += self._last_quarters

    def _rest(self, text: str) -> None:
        self._last_notes = {}
        self._placed.append(_REST)
        if text[0] in "zx":
            self._last_quarters = self._unit() * _factor(text[1:])
            self.time += self._last_quarters
            return
        for _ in range(min(int(text[1:] or 1), 1000)):
            self.end_bar()
            self.time = (self.meter or Meter()).bar_quarters

    def _start_tuplet(self, text: str) -> None:
        count, span, notes = (int(each or 0) for each in (text[1:] + "::").split(":")[:3])
        compound = self.meter is not None and self.meter.is_compound
        span = span or _TUPLET_SPANS.get(count, 3 if compound else 2)
        self._tuplet = (notes or count, span / count)

    def _break_rhythm(self, text: str) -> None:
        short = 0.5 ** len(text)
        first, self._next_factor = (2 - short, short) if text[0] == ">" else (short, 2 - short)
        self.time = max(0.0, self.time + self._last_quarters * (first - 1))
        for start in self._last_notes.values():
            self.sheet.notes[start, "duration_quarters"] *= first

    def _barline(self, text: str) -> None:
        self.end_bar()
        line = text.rstrip("0123456789,-[ ").replace(" ", "")
        if line == "[|]":  # invisible
            line = "|"
        if self.bar_index:
            closed = self.sheet.bar(self.bar_index - 1)
            closed.stops_ending |= line not in ("|", "", ":|")
            if line.startswith(":"):
                closed.repeat_times = 1 + (len(line) - len(line.lstrip(":")) if "|" in line else 1)
        self.bar.starts_repeat |= line.endswith(":")
        self.bar.starts_section |= any(double in line for double in ("||", "|]", "[|"))
        if passes := passes_in_words(text):
            self.bar.starts_ending = passes


@lru_cache(maxsize=256)
def _factor(length: str) -> float:
    """How many units a suffix such as ``3/2``, ``/`` or ``2`` stands for."""
    top, *bottoms = length.split("/")
    return int(top or 1) / (int(bottoms[-1] or 2) * 2 ** (len(bottoms) - 1) if bottoms else 1)
