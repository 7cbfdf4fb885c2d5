"""Reading Humdrum's ``**kern`` notation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from musiclib.errors import MusiclibError
from musiclib.limits import Limits
from musiclib.score.io.sheet import (
    DYNAMIC_VELOCITIES,
    TIE_START,
    TIE_STOP,
    Bar,
    Melisma,
    Sheet,
    Staff,
)
from musiclib.score.io.text import plain_text
from musiclib.score.notes import EPSILON_QUARTERS
from musiclib.score.theory import (
    LETTER_FIFTHS,
    LETTER_SEMITONES,
    MODE_FIFTHS,
    Key,
    Meter,
    mode_named,
)

_LYRICS = ("**text", "**silbe")
_LONG_VALUES = {"0": 8.0, "00": 16.0, "000": 32.0}


def read_kern(text: str, limits: Limits) -> Iterator[Sheet | MusiclibError]:
    """Yield each piece in the file, or what is wrong with it."""
    piece: _Piece | None = _Piece()
    for number, line in enumerate(text.split("\n"), 1):
        if not (tokens := _tokens(line)):
            continue
        if piece and piece.is_finished and tokens[0].startswith(("**", "!!!!SEGMENT")):
            yield piece.finish()
            piece = _Piece()
        if not piece:  # the rest of a faulty piece is passed over
            piece = _Piece() if set(tokens) == {"*-"} else None
            continue
        try:
            piece.read_line(tokens)
        except MusiclibError as error:
            yield error
            piece = None
        except (ValueError, ArithmeticError):
            yield MusiclibError(f"Line {number} is not valid kern, or is cut short.")
            piece = None
        else:
            limits.check_size(len(piece.sheet.notes), len(piece.sheet.bars) - 1)
    if piece and piece.is_finished:
        yield piece.finish()
    elif piece and piece.spines:
        yield MusiclibError("Its kern is cut short: the closing line of *- is missing.")


def _tokens(line: str) -> list[str]:
    """A line's fields, without padding or the quotes that a spreadsheet puts around some."""
    tokens = list(filter(None, map(str.strip, line.split("\t"))))
    if '"' in line:
        return [t[1:-1].replace('""', '"') if t[0] == t[-1] == '"' else t for t in tokens]
    return tokens


@dataclass
class _Spine:
    staff: int | None  # None for lyrics, dynamics, drums and the like
    kind: str = "**kern"
    end_quarters: float = 0.0  # when its last note or rest ends, from the start of the bar
    melisma: Melisma = field(default_factory=Melisma)


class _Note(NamedTuple):
    duration_quarters: float  # 0 for a grace note
    pitch: int | None  # None for a rest
    spelling: int
    tie: int


class _Piece:
    """One piece as it is read, a line (a moment in time) at a time."""

    def __init__(self) -> None:
        self.sheet = Sheet(bars=[Bar()])
        self.spines: list[_Spine] = []
        self.is_finished = False
        self.has_markings = False
        self.time = 0.0
        self.section_starts: dict[str, int] = {}
        self.section_order: list[str] = []

    def read_line(self, tokens: list[str]) -> None:
        first = tokens[0]
        if first.startswith("!"):
            if title := re.match(r"!!! ?OTL[^:]*:(.*)", " ".join(tokens)):
                self.sheet.title = self.sheet.title or plain_text(title[1])
        elif self.is_finished:
            return
        elif not self.spines:
            self.spines = list(map(self._open, tokens)) if first.startswith("**") else []
        elif first.startswith("="):
            self._barline(first)
        elif first.startswith("*"):
            self._interpret(tokens)
        else:
            self._play(tokens)

    def finish(self) -> Sheet:
        self._end_bar()
        self.sheet.bars.pop()
        self.sheet.arrange(self.section_starts, self.section_order)
        if self.sheet.form:  # the list of sections already spells out the repeats
            self.sheet.bars = [replace(bar, repeat_times=0) for bar in self.sheet.bars]
        return self.sheet

    def _open(self, token: str) -> _Spine:
        if token.count("**") > 1:
            raise MusiclibError("Its kern spines are not separated by tabs, as they must be.")
        if token != "**kern":
            self.has_markings |= token in ("**dynam", *_LYRICS)
            return _Spine(None, token)
        index = len(self.sheet.staves)
        self.sheet.staves.append(Staff(f"Spine {index + 1}", 0, rank=-index))  # the bass is first
        return _Spine(index)

    def _end_bar(self) -> None:
        if self.time:
            self.sheet.bars[-1].filled_quarters = self.time
            self.sheet.bars.append(Bar())
            for spine in self.spines:
                spine.end_quarters -= self.time
            self.time = 0.0

    def _barline(self, token: str) -> None:
        self._end_bar()
        if re.search(r":[|!]", token) and len(self.sheet.bars) > 1:
            self.sheet.bars[-2].repeat_times = 2
        self.sheet.bars[-1].starts_repeat |= bool(re.search(r"[|!]:", token))

    def _play(self, tokens: list[str]) -> None:
        bar = len(self.sheet.bars) - 1
        if self.has_markings:
            self._read_markings(tokens, bar)
        ends, has_notes = [], False
        for spine, token in zip(self.spines, tokens, strict=True):
            if spine.staff is not None and token != ".":
                notes, has_notes = _chord(token), True
                spine.end_quarters = self.time + notes[0].duration_quarters
                ends.append(spine.end_quarters)
                for duration, pitch, spelling, tie in notes:
                    if pitch is None:
                        spine.melisma.rest()
                    elif duration:
                        sung = bar <= spine.melisma.last_bar
                        self.sheet.notes.add(
                            bar, self.time, duration, pitch, spine.staff, spelling, tie, sung
                        )
            elif spine.end_quarters > self.time + EPSILON_QUARTERS:
                ends.append(spine.end_quarters)
        if has_notes:
            self.time = min(ends)

    def _read_markings(self, tokens: list[str], bar: int) -> None:
        """Take in dynamics, and syllables, which belong to the nearest staff on their left."""
        singer = None
        for spine, token in zip(self.spines, tokens, strict=True):
            if spine.staff is not None:
                singer = singer if singer and singer.staff == spine.staff else spine
            elif spine.kind == "**dynam":
                level = DYNAMIC_VELOCITIES.get(token.strip("<>[]()X "), 0)
                self.sheet.set_dynamic(0, bar, self.time, level)
            elif singer and spine.kind in _LYRICS and any(map(str.isalpha, token)):
                singer.melisma.start(bar, within_word=token.endswith("-"))

    def _interpret(self, tokens: list[str]) -> None:
        spines: list[_Spine] = []
        for index, (spine, token) in enumerate(zip(self.spines, tokens, strict=True)):
            before = tokens[index - 1] if index else ""
            if token == "*^":
                spines += [spine, replace(spine, melisma=Melisma())]
            elif token == "*+":
                spines += [spine, _Spine(None)]
            elif token == before == "*x":
                spines.insert(-1, spine)
            elif token != "*-" and not token == before == "*v":
                spines.append(self._open(token) if token.startswith("**") else spine)
                if spine.staff is not None:
                    self._read_setting(token, spine, self.sheet.staves[spine.staff])
        self.spines, self.is_finished = spines, not spines

    def _read_setting(self, token: str, spine: _Spine, staff: Staff) -> None:
        sheet = self.sheet
        if meter := re.fullmatch(r"\*M(\d+)/(\d+)", token):
            self._end_bar()
            count, unit = int(meter[1]), int(meter[2])
            sheet.bars[-1].meter = Meter.if_playable(count if unit else 2 * count, unit or 1)
        elif tempo := re.match(r"\*MM(\d+(\.\d+)?)", token):
            sheet.bars[-1].set_tempo(self.time, float(tempo[1]))
        elif token.startswith("*k["):
            sheet.bars[-1].sharps = _alteration(token)
        elif key := re.fullmatch(r"\*([A-Ga-g])([#-]?):([a-z]{3})?", token):
            self._set_key(*key.groups(""))
        elif token.startswith('*I"'):
            staff.name = plain_text(token[3:]) or staff.name
        elif token == "*clefX":
            spine.staff = None
        elif token.startswith("*>["):
            self.section_order = token[3:-1].split(",")
        elif token.startswith("*>") and "[" not in token:
            self._end_bar()
            self.section_starts.setdefault(token[2:], len(sheet.bars) - 1)

    def _set_key(self, letter: str, accidental: str, mode_name: str) -> None:
        mode = mode_named(mode_name) or ("minor" if letter.islower() else "major")
        sharps = LETTER_FIFTHS[letter.upper()] + 7 * _alteration(accidental) - MODE_FIFTHS[mode]
        if not self.sheet.notes:
            self.sheet.known_key = Key.of_signature(sharps, mode)
        if self.sheet.bars[-1].sharps == sharps:
            self.sheet.bars[-1].mode = mode


def _alteration(token: str) -> int:
    return token.count("#") - token.count("-")


@lru_cache(maxsize=4096)
def _chord(token: str) -> tuple[_Note, ...]:
    """The notes or the rest in a token."""
    notes, duration = [], 0.0
    for note in token.split() or [""]:
        if value := re.search(r"(\d+)(?:%(\d+))?", note):
            plain = _LONG_VALUES.get(value[1]) or 4 * int(value[2] or 1) / int(value[1])
            duration = plain * (2 - 0.5 ** note.count("."))
        pitch, spelling = None, 0
        if (name := re.search(r"([A-Ga-g])\1*", note)) and "r" not in note.lower():
            octave = 4 + len(name[0]) if name[0].islower() else 5 - len(name[0])
            pitch = 12 * octave + LETTER_SEMITONES[name[1].upper()]
            pitch += _alteration(note)
            spelling = LETTER_FIFTHS[name[1].upper()] + 7 * _alteration(note)
            if not 0 <= pitch <= 127:
                raise ValueError(note)
        tie = TIE_START * ("[" in note or "_" in note) | TIE_STOP * ("]" in note or "_" in note)
        notes.append(_Note(0.0 if "q" in note.lower() else duration, pitch, spelling, tie))
    return tuple(notes)
