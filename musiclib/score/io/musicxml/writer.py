"""Writing MusicXML, a bar at a time, so that no tree of the whole score is ever held."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from itertools import groupby
from operator import attrgetter

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.limits import Limits
from musiclib.score.io.sheet import DYNAMIC_VELOCITIES, VELOCITY_A_PERCENT
from musiclib.score.model import Score
from musiclib.score.notation.layout import WHOLE_BAR, Symbol, bar_grid, voices_by_bar
from musiclib.score.notation.spelling import letter_and_octave, spellings
from musiclib.score.notation.staves import Clef, Staff, clefs, staves
from musiclib.score.notation.values import Rhythm, Value, beams, brackets
from musiclib.score.notes import DEFAULT_VELOCITY
from musiclib.score.theory import Meter, signature_alterations

_OPENING = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">\n<score-partwise version="4.0">\n'
)
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_DYNAMIC_MARKS = {level: mark for mark, level in reversed(DYNAMIC_VELOCITIES.items())}
_TUPLET_BRACKETS = {"begin": '<tuplet type="start"/>', "end": '<tuplet type="stop"/>'}
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_MOST_STAVES = 256


def musicxml_chunks(score: Score, limits: Limits, *, with_names: bool = True) -> Iterator[bytes]:
    """Yield the score as partwise MusicXML, with repeats written out."""
    found = staves(score)
    if len(found) > _MOST_STAVES:
        raise MusiclibError(f"Notation holds up to {_MOST_STAVES} parts; write it as MIDI.")
    limits.check_beats(score.length_in_beats)
    bar_starts = score.bar_starts_quarters()
    first, last = np.searchsorted(bar_starts, [score.onset_quarters, score.end_quarters])
    limits.check_notation(len(score), len(bar_starts) * len(found), int(np.sum(last - first)))
    size = 0
    for text in _Writer(score).document(found, with_names):
        chunk = text.encode()
        limits.check_written_bytes(size := size + len(chunk))
        yield chunk


def _tag(name: str, content: object, attributes: str = "") -> str:
    return f"<{name}{attributes}>{content}</{name}>"


def _tags(**contents: object) -> str:
    return "".join(_tag(name.replace("_", "-"), content) for name, content in contents.items())


def _text(text: str) -> str:
    return escape(_NOT_IN_XML.sub(" ", text), quote=False)


class _Writer:
    """A score, with what has been worked out once for all its staves."""

    def __init__(self, score: Score) -> None:
        self.score, self.grid = score, bar_grid(score)
        self.pitch, self.velocity = score.pitch.data, score.velocity.data
        self.spelling = spellings(score).data
        self.lanes = score.unison_lanes(within_parts=True)
        self.has_dynamics = bool(np.any(score.velocity != DEFAULT_VELOCITY))
        signatures = score.written_signatures()
        starts = self.grid.ticks(np.array([each.start_quarters for each in signatures[1:]]))
        # A signature is printed at a barline, even if it came into force a little earlier.
        bars = [0, *np.searchsorted(self.grid.edges_ticks, starts).tolist()]
        self.signatures = dict(zip(bars, signatures, strict=True))

    def document(self, found: list[Staff], with_names: bool) -> Iterator[str]:
        yield _OPENING + _tag("movement-title", _text(self.score.title))
        yield "\n" + _tags(identification=_tags(encoding=_tags(software="Musiclib")))
        yield "\n<part-list>\n"
        for instrument, group in groupby(enumerate(found, 1), lambda each: each[1].instrument):
            entries = [_part_entry(number, staff, with_names) for number, staff in group]
            if instrument and len(entries) > 1:
                brace = _tags(group_symbol="brace", group_barline="yes")
                entries = [_tag("part-group", brace, ' type="start"'), *entries]
                entries.append('<part-group type="stop"/>')
            yield "\n".join(entries) + "\n"
        yield "</part-list>\n"
        for index, staff in enumerate(found):
            is_lower = index > 0 and staff.instrument == found[index - 1].instrument != ""
            yield f'<part id="P{index + 1}">\n'
            yield from self._bars(staff, with_tempos=index == 0, with_dynamics=not is_lower)
            yield "</part>\n"
        yield "</score-partwise>\n"

    def _bars(self, staff: Staff, *, with_tempos: bool, with_dynamics: bool) -> Iterator[str]:
        score, grid = self.score, self.grid
        clef_from = clefs(score, staff, grid.bars(grid.ticks(score.onset_quarters[staff.notes])))
        tempos = self._tempos() if with_tempos else {}
        marks = self._dynamic_marks(staff) if with_dynamics else {}
        has_pickup = grid.edges_ticks[0] < 0
        for bar, voices in enumerate(voices_by_bar(score, staff.notes, self.lanes, grid)):
            if bar in self.signatures:
                signature = signature_alterations(self.signatures[bar].sharps)
            implicit = ' implicit="yes"' * (has_pickup and bar == 0)
            lines = [f'<measure number="{bar + 1 - has_pickup}"{implicit}>']
            lines += self._attributes(bar, clef_from.get(bar)), *tempos.get(bar, ())
            accidentals = self._accidentals(voices, signature)
            stems = self._stems(voices)
            for voice, symbols in voices.items():
                if voice:
                    ticks = grid.edges_ticks[bar + 1] - max(0, grid.edges_ticks[bar])
                    lines.append(f"<backup><duration>{ticks}</duration></backup>")
                lines += self._voice(bar, voice, symbols, accidentals, stems.get(voice, ""), marks)
            if bar == len(grid.meters) - 1:
                lines.append(_tags(barline=_tags(bar_style="light-heavy")))
            yield "\n".join(filter(None, lines)) + "\n</measure>\n"

    def _attributes(self, bar: int, clef: Clef | None) -> str:
        meter, content = self.grid.meters[bar], ""
        if bar == 0:
            content += _tags(divisions=self.grid.quarter_ticks)
        if key := self.signatures.get(bar):
            content += _tags(key=_tags(fifths=key.sharps) + _tags(mode=key.mode) * bool(key.mode))
        if bar == 0 or meter != self.grid.meters[bar - 1]:
            content += _tags(time=_tags(beats=meter.numerator, beat_type=meter.denominator))
        if clef:
            octave = _tags(clef_octave_change=clef.octave_change) * bool(clef.octave_change)
            content += _tags(clef=_tags(sign=clef.sign, line=clef.line) + octave)
        return content and _tag("attributes", content)

    def _tempos(self) -> dict[int, list[str]]:
        """By bar. Only the opening tempo is printed, since a MIDI file may have thousands."""
        grid, tempos = self.grid, defaultdict(list)
        starts = grid.ticks(np.array([each.start_quarters for each in self.score.tempos]))
        for tempo, start, bar in zip(self.score.tempos, starts, grid.bars(starts), strict=True):
            text = f'<sound tempo="{tempo.bpm:g}"/>'
            if start == 0:
                mark = _tags(metronome=_tags(beat_unit="quarter", per_minute=round(tempo.bpm)))
                text = _tag("direction", _tags(direction_type=mark) + text, ' placement="above"')
            elif offset := start - max(0, grid.edges_ticks[bar]):
                step = _tags(duration=offset)
                text = _tags(forward=step) + text + _tags(backup=step)
            tempos[int(bar)].append(text)
        return tempos

    def _dynamic_marks(self, staff: Staff) -> dict[int, str]:
        """The mark before each note that changes the level, if the levels came from marks."""
        onset, velocity = self.score.onset_quarters[staff.notes], self.score.velocity[staff.notes]
        if not self.has_dynamics or not np.isin(velocity, list(_DYNAMIC_MARKS)).all():
            return {}
        tops = np.flatnonzero(np.diff(onset, append=np.inf))
        changes = tops[np.diff(velocity[tops], prepend=DEFAULT_VELOCITY) != 0]
        return {
            note: f"<{_DYNAMIC_MARKS[self.velocity[note]]}/>"
            for note in staff.notes[changes].tolist()
        }

    def _accidentals(
        self, voices: dict[int, list[Symbol]], signature: dict[str, int]
    ) -> set[tuple[int, int]]:
        """The (note, start) of each that needs one. They hold across the voices of a bar."""
        struck = (each for symbols in voices.values() for each in symbols if not each.tied_from)
        standing: dict[tuple[str, int], int] = {}
        needed = set()
        for symbol in sorted(struck, key=attrgetter("start_ticks")):
            for note in symbol.notes:
                letter, alter, octave = _named(self.pitch[note], self.spelling[note])
                if alter != standing.get((letter, octave), signature[letter]):
                    standing[letter, octave] = alter
                    needed.add((note, symbol.start_ticks))
        return needed

    def _stems(self, voices: dict[int, list[Symbol]]) -> dict[int, str]:
        """Where voices share a bar, the highest has its stems up and the others down."""
        tops = {
            voice: sum(pitches) / len(pitches)
            for voice, symbols in (voices.items() if len(voices) > 1 else ())
            if (pitches := [self.pitch[each.notes[-1]] for each in symbols if each.notes])
        }
        highest = max(tops.values(), default=0)
        return {v: "up" if top == highest else "down" for v, top in tops.items() if len(tops) > 1}

    def _voice(
        self,
        bar: int,
        voice: int,
        symbols: list[Symbol],
        accidentals: set[tuple[int, int]],
        stem: str,
        dynamic_marks: dict[int, str],
    ) -> Iterator[str]:
        rhythm = tuple([(each.start_ticks, each.value, bool(each.notes)) for each in symbols])
        markup = _rhythm_markup(rhythm, self.grid.meters[bar], self.grid.quarter_ticks)
        voice_tag, stem = _tag("voice", voice + 1), stem and _tag("stem", stem)
        for symbol, (duration, value, ratio, beam, tuplet) in zip(symbols, markup, strict=True):
            start, _, notes, tied_from, tied_on = symbol
            if not notes:
                hidden = ' print-object="no"' * (voice > 0)
                rest = '<rest measure="yes"/>' if symbol.value.name == WHOLE_BAR else "<rest/>"
                notations = tuplet and _tag("notations", tuplet)
                yield f"<note{hidden}>{rest}{duration}{voice_tag}{value}{ratio}{notations}</note>"
                continue
            if not tied_from and (mark := dynamic_marks.get(notes[-1])):
                dynamics = _tags(direction_type=_tags(dynamics=mark))
                yield _tag("direction", dynamics, ' placement="below"')
            ties = '<tie type="stop"/>' * tied_from + '<tie type="start"/>' * tied_on
            tied, chord = ties and ties.replace("<tie", "<tied"), ""
            for note in notes:
                opening = _opening(self.velocity[note]) if self.has_dynamics else "<note>"
                pitch, accidental = _pitch(self.pitch[note], self.spelling[note])
                accidental = accidental if (note, start) in accidentals else ""
                notations = _tag("notations", tied + tuplet) if tied or tuplet else ""
                yield (
                    f"{opening}{chord}{pitch}{duration}{ties}{voice_tag}{value}{accidental}"
                    f"{ratio}{stem}{beam}{notations}</note>"
                )
                chord, beam, tuplet = "<chord/>", "", ""


def _part_entry(number: int, staff: Staff, with_name: bool) -> str:
    content = _tags(part_name=_text(staff.name) * with_name)
    if staff.program is not None:
        instrument = f' id="P{number}-I1"'
        content += _tag("score-instrument", _tags(instrument_name=_text(staff.name)), instrument)
        content += _tag("midi-instrument", _tags(midi_program=staff.program + 1), instrument)
    return _tag("score-part", content, f' id="P{number}"')


_named = lru_cache(maxsize=1024)(letter_and_octave)


@lru_cache(maxsize=1024)
def _pitch(pitch: int, spelling: int) -> tuple[str, str]:
    """A note's pitch element, and its accidental."""
    letter, alter, octave = letter_and_octave(pitch, spelling)
    content = _tags(step=letter) + _tags(alter=alter) * bool(alter) + _tags(octave=octave)
    return _tag("pitch", content), _tags(accidental=_ACCIDENTALS[alter])


@lru_cache(maxsize=4096)
def _rhythm_markup(rhythm: Rhythm, meter: Meter, quarter: int) -> list[tuple[str, ...]]:
    """For each symbol of a voice's bar: its duration, type, tuplet ratio, beams and bracket."""
    groupings = zip(rhythm, beams(rhythm, meter, quarter), brackets(rhythm, quarter), strict=True)
    return [
        (*_value(value), _beams(tuple(levels)), _TUPLET_BRACKETS.get(bracket, ""))
        for (_, value, _), levels, bracket in groupings
    ]


@lru_cache(maxsize=1024)
def _value(value: Value) -> tuple[str, str, str]:
    """A value's duration, its type with its dot, and its tuplet ratio."""
    name = _tags(type=value.name) if value.name not in ("", WHOLE_BAR) else ""
    ratio = _tags(actual_notes=value.tuplet, normal_notes=value.tuplet_span)
    modification = _tags(time_modification=ratio) * (value.tuplet > 1)
    return _tags(duration=value.ticks), name + "<dot/>" * value.dots, modification


@lru_cache(maxsize=256)
def _beams(levels: tuple[str, ...]) -> str:
    return "".join(_tag("beam", each, f' number="{n}"') for n, each in enumerate(levels, 1))


@lru_cache(maxsize=128)
def _opening(velocity: int) -> str:
    return f'<note dynamics="{velocity / VELOCITY_A_PERCENT:.0f}">'
