"""Reading ABC notation (standard 2.1), which may hold many tunes in a file."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

from musiclib.errors import MusiclibError
from musiclib.limits import Limits
from musiclib.score.io import abc_fields
from musiclib.score.io.abc_voice import TOKEN, Voice
from musiclib.score.io.sheet import Sheet, Staff

_FIELD = re.compile(r"\s*([A-Za-z+])\s?:(?![|:])(.*)")
_COMMENT = re.compile(r"(?<!\\)%.*")


def read_abc(text: str, limits: Limits) -> Iterator[Sheet]:
    """Yield each tune. Fields before the first ``X:`` apply to them all."""
    tune, shared = _Tune(), None
    for number, line in enumerate(text.splitlines(), 1):
        try:
            if line.lstrip().startswith("X:"):
                if tune.has_body:
                    yield tune.finish()
                shared = shared or (_Tune() if tune.has_body else tune)
                tune = _Tune()
                tune.header = replace(shared.header, sheet=tune.sheet)
                tune.sheet.bar(0).meter = shared.header.meter
            else:
                tune.read_line(line, limits)
        except MusiclibError:
            raise
        except (ValueError, ArithmeticError) as error:
            raise MusiclibError(
                f"Line {number} has a pitch or length that is not valid."
            ) from error
    if tune.has_body:
        yield tune.finish()


class _Tune:
    """One tune as it is read: its header's settings, and a ``Voice`` for each voice named."""

    def __init__(self) -> None:
        self.sheet = Sheet()
        self.header = Voice(self.sheet)
        self.has_body = False
        self.after_blank_line = False
        self.voice_fields: dict[str, str] = {}
        self.voices: dict[str, Voice] = {}
        self.voice_id = ""
        self.part_order = ""
        self.part_starts: dict[str, int] = {}

    def read_line(self, line: str, limits: Limits) -> None:
        self.after_blank_line |= self.has_body and not line.strip()
        if self.has_body and re.match(r"%%MIDI +channel +10\b", line):
            self._voice().is_drums = True
        line = _COMMENT.sub("", line)
        if field := _FIELD.match(line):
            self._read_field(field[1], field[2].strip())
        # A blank line ends a tune and prose may follow, but people also leave one between strains.
        elif self.has_body and ("|" in line or not self.after_blank_line):
            for token in TOKEN.finditer(line):
                if token.lastgroup == "field":
                    self._read_field(token[0][1], token[0][3:-1].strip())
                else:
                    self._voice().read(token.lastgroup, token[0])
                limits.check_notes(len(self.sheet.notes) + len(self.sheet.bars))

    def finish(self) -> Sheet:
        for voice in self.voices.values():
            voice.end_bar()
        bars = self.sheet.bars
        while len(bars) > 1 and not bars[-1].filled_quarters:
            signs = bars.pop().signs
            bars[-1].signs |= signs
        self.sheet.arrange(self.part_starts, self.part_order)
        return self.sheet

    def _voice(self) -> Voice:
        if self.voice_id not in self.voices:
            settings = self.voice_fields.get(self.voice_id, "")
            name = re.search(r'\b(?:name|nm)="([^"]+)"', settings)
            staff = len(self.voices)
            self.sheet.staves.append(Staff(name[1] if name else f"Voice {staff + 1}", staff))
            self.voices[self.voice_id] = deepcopy(self.header, {id(self.sheet): self.sheet})
            self.voices[self.voice_id].staff = staff
            _set_clef(self.voices[self.voice_id], settings)
        return self.voices[self.voice_id]

    def _read_field(self, name: str, value: str) -> None:
        if name == "T":
            self.sheet.title = self.sheet.title or " ".join(value.split())
        elif name == "V" and value:
            self._name_voice(value)
        elif name == "P" and not self.has_body:
            self.part_order = abc_fields.parse_part_order(value)
        elif name == "P" and self.part_order:
            self._voice().end_bar()
            self.part_starts.setdefault(value[:1], self._voice().bar_index)
        elif name in "KMLQ":
            self._change(self._voice() if self.voices else self.header, name, value)

    def _name_voice(self, value: str) -> None:
        voice_id = value.split()[0]
        self.voice_fields[voice_id] = f"{self.voice_fields.get(voice_id, '')} {value}"
        if self.has_body:
            self.voice_id = voice_id
            _set_clef(self._voice(), value)
        else:
            self.voice_id = self.voice_id or voice_id

    def _change(self, voice: Voice, name: str, value: str) -> None:
        if name == "M":
            voice.meter = abc_fields.parse_meter(value)
            self.sheet.bar(voice.bar_index + (voice.time > 0)).meter = voice.meter
        elif name == "L":
            voice.unit_quarters = abc_fields.parse_length_quarters(value) or 4 * int(value)
        elif name == "Q":
            voice.bar.set_tempo(voice.time, abc_fields.parse_tempo_bpm(value, voice.unit_quarters))
        else:
            self._change_key(voice, value)

    def _change_key(self, voice: Voice, value: str) -> None:
        _set_clef(voice, value)
        if parsed := abc_fields.parse_key(value):
            voice.signature = abc_fields.parse_alterations(parsed[0], value)
            if not self.has_body and not voice.transposition % 12:
                voice.bar.sharps, self.sheet.known_key = parsed
        short_bars = voice.meter is not None and voice.meter.bar_quarters < 3
        voice.unit_quarters = voice.unit_quarters or (0.25 if short_bars else 0.5)
        self.has_body = True  # the key is the header's last field


def _set_clef(voice: Voice, settings: str) -> None:
    voice.is_drums |= bool(re.search(r"(^|\s|clef=)perc\b", settings))
    if (semitones := abc_fields.parse_transposition(settings)) is not None:
        voice.transposition = semitones
