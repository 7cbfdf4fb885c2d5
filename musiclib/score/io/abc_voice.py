"""Reading the music of one ABC voice into a sheet."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from musiclib.score.io.abc_fields import ACCIDENTALS
from musiclib.score.io.sheet import TIE_START, Bar, Sheet, Sign, passes_in_words, signs_in_words
from musiclib.score.theory import LETTER_SEMITONES, Meter

_LENGTH = r"\d*/*\d*"
_NOTE = re.compile(rf"(\^\^?|__?|=)?([A-Ga-g])([,']*)({_LENGTH})(-?)")
_PASSES = r"\d(?:[,-]\d)*"
TOKEN = re.compile(
    rf"""(?P<note>{_NOTE.pattern})
    | (?P<field>\[[A-Za-z]:[^\]]*\])
    | (?P<barline>(?::*\[?\|[|\]]*(?:\ ?:)*|::+)(?:\ ?\[?{_PASSES})?|\[{_PASSES})
    | (?P<chord>\[[^\]\[|]*\]{_LENGTH})
    | (?P<rest>[zx]{_LENGTH}|[ZX]\d*)
    | (?P<tuplet>\([2-9]\d?(?::\d*){{0,2}})
    | (?P<broken>>+|<+)
    | (?P<words>"[^"]*"|![^!|\s]+!|\+[^+|\s]+\+|[SO])
    | (?P<tie>-)
    | (?P<overlay>&)
    | \{{[^}}]*\}}""",
    re.VERBOSE,
)
_DECORATION_SIGNS = {
    **dict.fromkeys(("S", "segno"), Sign.SEGNO),
    **dict.fromkeys(("O", "coda"), Sign.CODA),
    "dacapo": Sign.DA_CAPO,
    "dacoda": Sign.TO_CODA,
}
_TUPLET_SPANS = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}  # the others depend on the meter


@dataclass
class Voice:
    """One voice's place in the tune, and the settings in force for it."""

    sheet: Sheet
    staff: int = 0
    meter: Meter | None = None
    unit_quarters: float = 0.0  # 0 until the header has given or implied it
    signature: dict[str, int] = field(default_factory=dict)
    transposition: int = 0
    is_drums: bool = False
    bar_index: int = 0
    time: float = 0.0
    _accidentals: dict[str, int] = field(default_factory=dict)
    _tuplet: tuple[int, float] = (0, 1.0)  # notes left, and their factor
    _next_factor: float = 1.0
    _last_quarters: float = 0.0
    _last_notes: dict[int, int] = field(
        default_factory=dict
    )  # by natural pitch: where in the sheet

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
        for accidental, letter, octaves, length, tie in notes:
            name = letter.upper()
            natural = LETTER_SEMITONES[name] + (72 if letter != name else 60) + self.transposition
            natural += 12 * (octaves.count("'") - octaves.count(","))
            if accidental:
                self._accidentals[name] = ACCIDENTALS[accidental]
            pitch = natural + self._accidentals.get(name, self.signature.get(name, 0))
            if not accidental and natural in before and written[before[natural], "tie"]:
                pitch = int(written[before[natural], "pitch"])  # a tie carries its accidental
            if not 0 <= pitch <= 127:
                raise ValueError(pitch)
            if not self.is_drums:
                self._last_notes[natural] = len(written)
                duration, flags = unit * _factor(length), TIE_START if tie else 0
                written.add(
                    bar=self.bar_index,
                    onset_quarters=self.time,
                    duration_quarters=duration,
                    pitch=pitch,
                    part=self.staff,
                    tie=flags,
                )
        self._last_quarters = unit * _factor(notes[0][3])
        self.time += self._last_quarters

    def _rest(self, text: str) -> None:
        self._last_notes = {}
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
        line = text.rstrip("0123456789,-[ ")
        if self.bar_index:
            closed = self.sheet.bar(self.bar_index - 1)
            closed.stops_ending |= line not in ("|", "", ":|")
            if line.startswith(":"):
                closed.repeat_times = 1 + (len(line) - len(line.lstrip(":")) if "|" in line else 1)
        self.bar.starts_repeat |= line.endswith(":")
        if passes := passes_in_words(text):
            self.bar.starts_ending = passes


@lru_cache(maxsize=256)
def _factor(length: str) -> float:
    """How many units a suffix such as ``3/2``, ``/`` or ``2`` stands for."""
    top, *bottoms = length.split("/")
    return int(top or 1) / (int(bottoms[-1] or 2) * 2 ** (len(bottoms) - 1) if bottoms else 1)
