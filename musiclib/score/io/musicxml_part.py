"""Reading the bars of one MusicXML part into a sheet."""

import math
import re
from functools import lru_cache

from lxml import etree

from musiclib.score.io.sheet import (
    DYNAMIC_VELOCITIES,
    TIE_START,
    TIE_STOP,
    VELOCITY_A_PERCENT,
    Bar,
    Melisma,
    Sheet,
    Sign,
    Staff,
    passes_in_words,
    signs_in_words,
)
from musiclib.score.model import EPSILON_QUARTERS
from musiclib.score.theory import (
    LETTER_FIFTHS,
    LETTER_SEMITONES,
    NOTE_VALUE_QUARTERS,
    Meter,
    fifths_in,
    mode_named,
)

Element = etree._Element

_TIE_FLAGS = {"start": TIE_START, "stop": TIE_STOP, "continue": TIE_START | TIE_STOP}
_SOUND_SIGNS = {
    "segno": Sign.SEGNO,
    "coda": Sign.CODA,
    "tocoda": Sign.TO_CODA,
    "fine": Sign.FINE,
    "dacapo": Sign.DA_CAPO,
    "dalsegno": Sign.DAL_SEGNO,
}
_DYNAMIC = re.compile(r"\W*(p{1,4}|f{1,4}|m[pf]|[rs]f{1,2}[zp]?|f[zp]|(de)?cresc|dim\.)\W*")
_ALL_STAVES = ""
_NEARLY_THE_DOWNBEAT_QUARTERS = 0.05


class PartReader:
    """Follows one part from bar to bar, with the settings that carry over."""

    def __init__(
        self,
        sheet: Sheet,
        name: str,
        *,
        instrument: int,
        program: int | None,
        cues_are_small_notes: bool,
    ) -> None:
        self.sheet = sheet
        self.name = name
        self.instrument = instrument
        self.program = program
        self.cues_are_small_notes = cues_are_small_notes
        self.bar_index = -1
        self.divisions = 1.0
        self.own_meter: Meter | None = None  # set while it differs from the other parts'
        self.stretch = 1.0  # what makes a bar of that meter last as long as theirs
        self.staff_indices: dict[str, int] = {}
        self.transpositions = {_ALL_STAVES: (0, 0)}  # semitones, and fifths
        self.melismas: dict[str | None, Melisma] = {}  # by voice
        self.opening_clefs: dict[str, str] = {}
        self.drum_staves: set[str] = set()
        self.rounding_quarters = 0.0  # how far this bar's tuplets were rounded, in all

    def read_bar(self, measure: Element) -> None:
        """Add the next bar's notes and signs to the sheet."""
        self.bar_index += 1
        self.rounding_quarters = 0.0
        bar = self.sheet.bar(self.bar_index)
        if self.bar_index == 0:  # the divisions may come after the first note
            self.divisions = float(measure.findtext("attributes/divisions") or 1)
        if self.own_meter and bar.meter:
            self._set_meter(self.own_meter, bar)
        time = onset = filled = padded = 0.0
        sung = is_silent = False
        resting = None
        for element in measure:
            tag = element.tag
            if tag == "note":
                fields = {child.tag: child for child in element.iter()}
                if "grace" in fields:
                    continue
                duration = self._duration(fields) * self.stretch
                if "chord" not in fields:
                    onset = time
                    time = time + duration if duration > -time else 0.0
                if self.melismas or "lyric" in fields:
                    sung = self._follow_lyrics(fields)
                if "cue" in fields:
                    is_silent = not self.cues_are_small_notes or element.get("print-object") == "no"
                    resting = _resting_staves(measure) if resting is None else resting
                    is_silent |= element.findtext("staff") in resting
                elif is_silent and not (self.cues_are_small_notes and "chord" in fields):
                    is_silent = False
                if "step" in fields:
                    if duration and not is_silent:
                        self._add_note(fields, onset, duration, sung)
                elif not onset and _is_whole_bar_rest(fields):
                    bar.rest_quarters = max(bar.rest_quarters, duration)
                    continue
                if time > filled:
                    filled = time
            elif tag in ("backup", "forward"):
                step = float(_child_text(element, "duration") or 0) / self.divisions
                time = self._moved(time, step if tag == "forward" else -step)
                padded = max(padded, time)
            elif tag == "attributes":
                self._read_attributes(element, bar)
            elif tag == "barline":
                self._read_barline(element, bar, time)
            elif tag in ("direction", "sound"):
                self._read_direction(element, bar, time)
        bar.filled_quarters = max(bar.filled_quarters, filled, padded)

    def _duration(self, fields: dict[str, Element]) -> float:
        if "duration" not in fields:
            return _note_value_quarters(fields)
        duration = float(fields["duration"].text or "") / self.divisions
        if not math.isfinite(duration):
            raise ValueError(duration)
        if "actual-notes" in fields:
            # Whole divisions cannot hold every tuplet, so programs round them.
            exact = _note_value_quarters(fields)
            if (rounding := abs(exact - duration)) < min(1.5 / self.divisions, 0.2 * exact):
                self.rounding_quarters += rounding
                return exact
        return duration

    def _moved(self, time: float, step: float) -> float:
        """The time after a step, made simple if it is within the rounding of earlier tuplets."""
        # In a stretched bar, MuseScore backs up by the other parts' length.
        time = 0.0 if abs(time + step) < EPSILON_QUARTERS else max(0.0, time + step * self.stretch)
        if self.rounding_quarters > EPSILON_QUARTERS:
            if step < 0 and time < _NEARLY_THE_DOWNBEAT_QUARTERS:
                return 0.0
            for steps in (1, 2, 4, 3, 8, 6):
                simple = round(time * steps) / steps
                if abs(simple - time) <= self.rounding_quarters + EPSILON_QUARTERS:
                    return simple
        return time

    def _follow_lyrics(self, fields: dict[str, Element]) -> bool:
        """Whether this note is sung."""
        voice = fields["voice"].text if "voice" in fields else None
        if "text" in fields and _is_syllable(fields["text"].text or ""):
            within_word = "syllabic" in fields and fields["syllabic"].text in ("begin", "middle")
            melisma = self.melismas.setdefault(voice, Melisma())
            melisma.start(self.bar_index, within_word=within_word, extended="extend" in fields)
        elif voice not in self.melismas:
            return False
        elif "rest" in fields:
            self.melismas[voice].rest()
        return self.bar_index <= self.melismas[voice].last_bar

    def _add_note(
        self, fields: dict[str, Element], onset: float, duration: float, sung: bool
    ) -> None:
        staff = (fields["staff"].text or "1").strip() if "staff" in fields else "1"
        if staff in self.drum_staves:
            return
        alter = fields["alter"].text if "alter" in fields else None
        pitch, spelling = _written_pitch(fields["step"].text, alter, fields["octave"].text)
        semitones, fifths = self.transpositions.get(staff) or self.transpositions[_ALL_STAVES]
        pitch += semitones
        if duration < 0:  # Finale balances some nested tuplets so
            duration = _note_value_quarters(fields)
        tie = 0
        if "tie" in fields or "tied" in fields:
            for mark in fields["note"].iter("tie", "tied"):
                tie |= _TIE_FLAGS.get(mark.get("type", ""), 0)
        if not 0 <= pitch <= 127:
            raise ValueError(pitch)
        index = self.staff_indices[staff] if staff in self.staff_indices else self._add_staff(staff)
        velocity = _velocity(loudness) if (loudness := fields["note"].get("dynamics")) else 0
        self.sheet.notes.add(
            self.bar_index, onset, duration, pitch, index, spelling + fifths, tie, sung, velocity
        )

    def _add_staff(self, number: str) -> int:
        name = f"{self.name}, staff {number}" if len(self.opening_clefs) > 1 else self.name
        is_tablature = self.opening_clefs.get(number) == "tab"
        self.sheet.staves.append(
            Staff(name, self.instrument, int(number), is_tablature, self.program)
        )
        self.staff_indices[number] = len(self.sheet.staves) - 1
        return self.staff_indices[number]

    def _read_attributes(self, attributes: Element, bar: Bar) -> None:
        if divisions := attributes.findtext("divisions"):
            self.divisions = float(divisions)
        for clef in attributes.iter("clef"):
            staff, sign = clef.get("number", "1"), (clef.findtext("sign") or "").strip().lower()
            if self.opening_clefs.setdefault(staff, sign) == sign == "percussion":
                self.drum_staves.add(staff)
            else:
                self.drum_staves.discard(staff)
        for transpose in attributes.iter("transpose"):
            semitones = round(float(transpose.findtext("chromatic") or 0))
            fifths = 7 * semitones - 12 * round(float(transpose.findtext("diatonic") or 99))
            if abs(fifths) > 7:  # the steps are missing, or do not go with the semitones
                fifths = fifths_in(semitones)
            semitones += 12 * int(transpose.findtext("octave-change") or 0)
            staff = transpose.get("number", _ALL_STAVES)
            self.transpositions = self.transpositions if staff else {}
            self.transpositions[staff] = semitones, fifths
        if (time := attributes.find("time")) is not None and (meter := _meter(time)):
            self._set_meter(meter, bar)
        sharps = attributes.findtext("key/fifths")
        if sharps and bar.sharps is None and not self.drum_staves:
            bar.sharps = int(sharps) + self.transpositions[_ALL_STAVES][1]
            bar.mode = mode_named(attributes.findtext("key/mode") or "")

    def _set_meter(self, meter: Meter, bar: Bar) -> None:
        """Parts share their barlines, so 9/8 in one may stand against 3/4 in another."""
        shared = bar.meter
        if not shared and (others_quarters := bar.filled_quarters or bar.rest_quarters):
            earlier = (each.meter for each in self.sheet.bars[self.bar_index :: -1] if each.meter)
            in_force = next(earlier, None)
            shared = in_force if in_force and in_force.bar_quarters == others_quarters else None
        if not shared or self.instrument == 0:
            shared = bar.meter = meter
        self.stretch = shared.bar_quarters / meter.bar_quarters
        self.own_meter = meter if self.stretch != 1 else None

    def _read_barline(self, barline: Element, bar: Bar, time: float) -> None:
        for mark in barline:
            if mark.tag == "repeat" and mark.get("direction") == "forward":
                at_end = time > 0 and barline.get("location") == "right"
                self.sheet.bar(self.bar_index + at_end).starts_repeat = True
            elif mark.tag == "repeat":
                at_start = barline.get("location") == "left" and self.bar_index > 0
                closing = self.sheet.bar(self.bar_index - at_start)
                times = max(1, int(mark.get("times") or 2))
                closing.repeat_times = max(closing.repeat_times, times)
                closing.repeats_after_jump |= mark.get("after-jump") == "yes"
            elif mark.tag == "ending" and mark.get("type") == "start":
                passes = passes_in_words(mark.get("number", ""))
                bar.starts_ending = max(passes, passes_in_words(mark.text or ""), key=len)
            elif mark.tag == "ending":
                bar.stops_ending = True
            elif mark.tag in ("segno", "coda"):
                at_end = barline.get("location", "right") == "right"
                self.sheet.bar(self.bar_index + at_end).signs |= _SOUND_SIGNS[mark.tag]

    def _read_direction(self, direction: Element, bar: Bar, time: float) -> None:
        is_marked = False
        for mark in direction.iter():  # quicker than asking for six tags
            tag = mark.tag
            if tag == "words":
                if signs := signs_in_words(mark.text or ""):
                    bar.signs |= signs
            elif tag == "segno":
                bar.signs |= Sign.SEGNO
            elif tag == "coda":
                bar.signs |= Sign.TO_CODA if time else Sign.CODA
            elif tag == "dynamics":
                is_marked = True
                level = DYNAMIC_VELOCITIES.get(mark[0].tag, 0) if len(mark) else 0
                self.sheet.set_dynamic(self.instrument, self.bar_index, time, level)
            elif tag == "metronome":
                beat = NOTE_VALUE_QUARTERS.get(mark.findtext("beat-unit") or "", 0)
                dotted = 1 if mark.find("beat-unit-dot") is None else 1.5
                _set_tempo(bar, time, mark.findtext("per-minute"), beat * dotted)
            elif tag == "sound":
                _set_tempo(bar, time, mark.get("tempo"), 1)
                # The level given with a sforzando is for one note, and must not stay in force.
                if not is_marked and (percent := mark.get("dynamics")):
                    self.sheet.set_dynamic(
                        self.instrument, self.bar_index, time, _velocity(percent)
                    )
                for name, sign in _SOUND_SIGNS.items():
                    if mark.get(name, "no") != "no":
                        bar.signs |= sign
                bar.segno_name = mark.get("segno", bar.segno_name)
                bar.dal_segno_name = mark.get("dalsegno", bar.dal_segno_name)


@lru_cache(maxsize=1024)
def _written_pitch(step: str | None, alter: str | None, octave: str | None) -> tuple[int, int]:
    """A pitch and its spelling. A microtone goes to the nearest semitone."""
    letter, semitones = (step or "").strip().upper(), math.floor(float(alter or 0) + 0.5)
    pitch = LETTER_SEMITONES[letter] + 12 * int(octave or "") + 12 + semitones
    return pitch, LETTER_FIFTHS[letter] + 7 * semitones


@lru_cache(maxsize=4096)
def _is_syllable(lyric: str) -> bool:
    """Fingerings and dynamics are sometimes typed as lyrics too."""
    return any(map(str.isalpha, lyric)) and not _DYNAMIC.fullmatch(lyric)


def _child_text(element: Element, tag: str) -> str | None:
    """As ``findtext``, which takes several times as long."""
    for child in element:
        if child.tag == tag:
            return child.text
    return None


def _resting_staves(measure: Element) -> set[str | None]:
    """The staves that show a whole bar's rest. Small notes beside one are another player's."""
    return {
        note.findtext("staff")
        for note in measure.iterfind("note[rest]")
        if note.get("print-object") != "no"
        and (note.find("type") is None or note.find("rest[@measure='yes']") is not None)
    }


@lru_cache(maxsize=1024)
def _velocity(percent: str) -> int:
    """The velocity for a ``dynamics`` attribute, or 0 if that is not a loudness."""
    number = re.match(r"\s*\d{1,3}(\.\d*)?", percent)
    return min(round(float(number[0]) * VELOCITY_A_PERCENT), 127) if number else 0


def _is_whole_bar_rest(fields: dict[str, Element]) -> bool:
    """Programs give these a full bar's length even in a short bar."""
    return "rest" in fields and fields["rest"].get("measure") == "yes"


def _note_value_quarters(fields: dict[str, Element]) -> float:
    if "type" not in fields:
        return 0.0
    quarters = NOTE_VALUE_QUARTERS.get((fields["type"].text or "").strip(), 0.0)
    if "dot" in fields:
        quarters *= 2 - 0.5 ** len(fields["note"].findall("dot"))
    if "actual-notes" in fields and "normal-notes" in fields:
        quarters *= int(fields["normal-notes"].text or 1)
        quarters /= int(fields["actual-notes"].text or 1) or 1
    return quarters


def _meter(time: Element) -> Meter | None:
    """The meter, with a compound one such as 3+2/8 or 2/4 + 3/8 summed."""
    counts = [sum(map(int, re.findall(r"\d+", each.text or ""))) for each in time.findall("beats")]
    units = [int(each.text or 0) for each in time.findall("beat-type")]
    if not units or min(units) <= 0:
        return None
    count = sum(count * max(units) // unit for count, unit in zip(counts, units, strict=False))
    return Meter.if_playable(count, max(units))


def _set_tempo(bar: Bar, time: float, beats_per_minute: str | None, beat_quarters: float) -> None:
    if beats_per_minute and (number := re.search(r"\d+(\.\d+)?", beats_per_minute)):
        bar.set_tempo(time, float(number[0]) * beat_quarters)
