"""Reading ABC notation (standard 2.1), which may hold many tunes in a file."""

import re
from collections.abc import Iterator

from musiclib.errors import MusiclibError
from musiclib.limits import Limits
from musiclib.score.io.abc import fields
from musiclib.score.io.abc.text import Line, field_text, tunes
from musiclib.score.io.abc.voice import TOKEN, Voice
from musiclib.score.io.sheet import Sheet, Staff
from musiclib.score.theory import Key

_MOST_SHARED, _MOST_VOICES = 32, 256
_FIRST_VOICE = "1"  # music before any V: field is in this voice


def read_abc(text: str, limits: Limits) -> Iterator[Sheet | MusiclibError]:
    """Yield each tune, or what is wrong with it. Fields before the first apply to them all."""
    found = tunes(text)
    shared = [line for line in next(found) if line.name in ("L", "M", "I")][-_MOST_SHARED:]
    unused: list[Line] = []  # a header with no music, as when it was pasted twice
    for lines in found:
        names = {line.name for line in lines}
        if "" not in names:
            unused = lines
            continue
        if "K" not in names:
            music = next(index for index, line in enumerate(lines) if not line.name)
            if not (keys := [line for line in unused if line.name == "K"]):
                number = lines[0].number
                yield MusiclibError(f"The tune at line {number} has no K: line before its notes.")
                continue
            earlier = [line for line in unused if line.name not in names | {"K"}]
            lines = [*earlier, *lines[:music], keys[0], *lines[music:]]
        while lines[-1].name in ("K", "L", "M", "Q"):  # as in a signature; it could change nothing
            lines.pop()
        unused = []
        yield _read_tune([*shared, *lines], limits)


def _read_tune(lines: list[Line], limits: Limits) -> Sheet | MusiclibError:
    tune = _Tune()
    for line in lines:
        try:
            if line.name:
                tune.read_field(line.name, line.text)
            elif tune.has_body:
                tune.read_music(line.text, limits)
        except MusiclibError:
            raise
        except (ValueError, ArithmeticError) as error:
            place = f"Line {line.number}" + f", in “{tune.sheet.title}”," * bool(tune.sheet.title)
            cause = error if line.name == "P" else "has a pitch or length that is not valid"
            return MusiclibError(f"{place} {cause}.")
    return tune.finish()


class _Tune:
    """One tune as it is read: its header's settings, and a ``Voice`` for each voice named."""

    def __init__(self) -> None:
        self.sheet = Sheet()
        self.header = Voice(self.sheet)
        self.has_body = False
        self.voice_fields: dict[str, str] = {}
        self.voices: dict[str, Voice] = {}
        self.voice_id = ""
        self.line_goes_on = False
        self.part_order = ""
        self.part_starts: dict[str, int] = {}
        # A part's label and the fields after it, until it is clear whether they are for one voice.
        self.new_part: tuple[str, list[tuple[str, str]]] | None = None
        self.common_start = 0  # the first bar of the last part that all voices began together

    def read_music(self, line: str, limits: Limits) -> None:
        voice = None
        for count, token in enumerate(TOKEN.finditer(line)):
            if token.lastgroup == "field":
                self.read_field(token[0][1], token[0][3:-1].strip())
                voice = None if token[0][1] in "VP" else voice
                continue
            if not voice:
                voice = self._playing_voice()
            voice.read(token.lastgroup, token[0])
            if count % 64 == 63:
                limits.check_size(len(self.sheet.notes), len(self.sheet.bars) - 1)
        limits.check_size(len(self.sheet.notes), len(self.sheet.bars) - 1)
        self.line_goes_on = line.rstrip().endswith("\\")

    def read_field(self, name: str, value: str) -> None:
        if name == "T":
            self.sheet.title = self.sheet.title or field_text(value)
        elif name == "V" and value:
            self._name_voice(value)
        elif name == "P" and not self.has_body:
            self.part_order = fields.parse_part_order(value) or self.part_order
        elif name == "P" and (label := fields.parse_part_label(value)):
            self.new_part = label, []
        elif name == "w" and self.voices:
            self._voice().sing(value)
        elif name == "I":
            self._instruct(value)
        elif name in "KMLQ":
            self._change(self._voice() if self.voices else self.header, name, value)
            if self.new_part:
                self.new_part[1].append((name, value))

    def finish(self) -> Sheet:
        for voice in self.voices.values():
            voice.end_bar()
        bars = self.sheet.bars
        while len(bars) > 1 and not bars[-1].filled_quarters:
            signs = bars.pop().signs
            bars[-1].signs |= signs
        # Capitals that name no part of the tune are a remark.
        if 2 * sum(each in self.part_starts for each in self.part_order) > len(self.part_order):
            self.sheet.arrange(self.part_starts, self.part_order)
        return self.sheet

    def _voice(self) -> Voice:
        self.voice_id = self.voice_id or _FIRST_VOICE
        if self.voice_id not in self.voices:
            staff = len(self.voices)
            if staff == _MOST_VOICES:
                raise MusiclibError(f"A tune in it has more than {_MOST_VOICES} voices.")
            self.sheet.staves.append(
                Staff(f"Voice {staff + 1}", staff, program=self.header.program)
            )
            voice = self.voices[self.voice_id] = self.header.on_staff(staff)
            self._describe(voice, self.voice_fields.get(self.voice_id, ""))
        return self.voices[self.voice_id]

    def _playing_voice(self) -> Voice:
        """The voice that is about to have music, moved up to the part that it enters in."""
        voice = self._voice()
        if voice.bar_index < self.common_start:
            voice.end_bar()
            voice.bar_index = self.common_start
        if self.new_part and self.part_order:
            voice.end_bar()
            start = self.part_starts.setdefault(self.new_part[0], voice.bar_index)
            voice.bar_index = max(voice.bar_index, start)
        self.new_part = None
        if not self.line_goes_on:
            voice.start_line()
        return voice

    def _name_voice(self, value: str) -> None:
        voice_id, _, settings = value.replace("\t", " ").partition(" ")
        if not self.has_body:
            self.voice_fields[voice_id] = f"{self.voice_fields.get(voice_id, '')} {settings}"
            self.voice_id = self.voice_id or voice_id
            return
        if self.new_part:
            self._start_part_in_all_voices(*self.new_part)
        self.voice_id, self.line_goes_on = voice_id, False
        self._describe(self._voice(), settings)

    def _start_part_in_all_voices(self, label: str, changes: list[tuple[str, str]]) -> None:
        for voice in self.voices.values() if self.part_order else ():
            voice.end_bar()
        latest = max((voice.bar_index for voice in self.voices.values()), default=0)
        self.common_start = self.part_starts.setdefault(label, latest)
        self.new_part = None
        self.header.bar_index = latest
        for voice in (self.header, *self.voices.values()):
            for name, value in changes:
                self._change(voice, name, value)

    def _describe(self, voice: Voice, settings: str) -> None:
        if name := re.search(r'\b(?:name|nm)=(?:"([^"]+)"|([^\s"]+))', settings):
            self.sheet.staves[voice.staff].name = field_text(name[1] or name[2])
        _set_clef(voice, settings)

    def _instruct(self, instruction: str) -> None:
        voice = self._voice() if self.voices else self.header
        if reach := re.match(r"propagate-accidentals +(not|octave|pitch)", instruction):
            voice.accidental_reach = reach[1]
        elif re.match(r"MIDI[ =]+channel +10\b", instruction) and self.has_body:
            self._voice().is_drums = True
        elif program := re.match(r"MIDI[ =]+program +(?:\d+ +)?(\d{1,3})\b", instruction):
            voice.program = min(int(program[1]), 127)
            if self.voices:
                self.sheet.staves[voice.staff].program = voice.program

    def _change(self, voice: Voice, name: str, value: str) -> None:
        if name == "M":
            voice.meter = fields.parse_meter(value)
            self.sheet.bar(voice.bar_index + (voice.time > 0)).meter = voice.meter
        elif name == "L":
            voice.unit_quarters = fields.parse_length_quarters(value) or 4 * int(value)
        elif name == "Q":
            voice.bar.set_tempo(voice.time, fields.parse_tempo_bpm(value, voice.unit_quarters))
        else:
            self._change_key(voice, value)

    def _change_key(self, voice: Voice, value: str) -> None:
        _set_clef(voice, value)
        if key := fields.parse_key(value):
            voice.signature = key.alterations
            sharps = key.sharps + voice.fifths
            if voice.staff == 0:
                bar = self.sheet.bar(voice.bar_index + (voice.time > 0))
                bar.sharps, bar.mode = sharps, key.mode
            if not self.sheet.notes and voice.staff == 0:
                self.sheet.known_key = Key.of_signature(sharps, key.mode) if key.mode else None
        short_bars = voice.meter is not None and voice.meter.bar_quarters < 3
        voice.unit_quarters = voice.unit_quarters or (0.25 if short_bars else 0.5)
        self.has_body = True  # the key is the header's last field


def _set_clef(voice: Voice, settings: str) -> None:
    is_drums, moves = fields.parse_clef(settings)
    voice.is_drums = voice.is_drums if is_drums is None else is_drums
    voice.transpose(moves)
