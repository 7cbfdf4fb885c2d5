"""Reading the bars of one MusicXML part into a sheet."""

import math
import re

from musiclib.score.io.musicxml import notes
from musiclib.score.io.musicxml.marks import read_barline, read_direction
from musiclib.score.io.musicxml.notes import Element, Fields
from musiclib.score.io.sheet import Bar, Melisma, Sheet, Staff
from musiclib.score.notes import EPSILON_QUARTERS
from musiclib.score.theory import Meter, fifths_in, mode_named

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
        for element, fields in notes.children(measure):
            tag = element.tag
            if tag == "note":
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
                    resting = notes.resting_staves(measure) if resting is None else resting
                    is_silent |= element.findtext("staff") in resting
                elif is_silent and not (self.cues_are_small_notes and "chord" in fields):
                    is_silent = False
                if "step" in fields:
                    if duration and not is_silent:
                        self._add_note(fields, onset, duration, sung)
                elif not onset and notes.is_whole_bar_rest(fields):
                    bar.rest_quarters = max(bar.rest_quarters, duration)
                    continue
                if time > filled:
                    filled = time
            elif tag in ("backup", "forward"):
                divisions = fields["duration"].text if "duration" in fields else None
                step = float(divisions or 0) / self.divisions
                time = self._moved(time, step if tag == "forward" else -step)
                padded = max(padded, time)
            elif tag == "attributes":
                self._read_attributes(element, bar)
            elif tag == "barline":
                read_barline(element, self.sheet, self.bar_index, time)
            elif tag in ("direction", "sound"):
                read_direction(element, self.sheet, self.bar_index, time, self.instrument)
        bar.filled_quarters = max(bar.filled_quarters, filled, padded)

    def _duration(self, fields: Fields) -> float:
        if "duration" not in fields:
            return notes.value_quarters(fields)
        duration = float(fields["duration"].text or "") / self.divisions
        if not math.isfinite(duration):
            raise ValueError(duration)
        if "actual-notes" in fields:
            # Whole divisions cannot hold every tuplet, so programs round them.
            exact = notes.value_quarters(fields)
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

    def _follow_lyrics(self, fields: Fields) -> bool:
        """Whether this note is sung."""
        voice = fields["voice"].text if "voice" in fields else None
        if "text" in fields and notes.is_syllable(fields["text"].text or ""):
            within_word = "syllabic" in fields and fields["syllabic"].text in ("begin", "middle")
            melisma = self.melismas.setdefault(voice, Melisma())
            melisma.start(self.bar_index, within_word=within_word, extended="extend" in fields)
        elif voice not in self.melismas:
            return False
        elif "rest" in fields:
            self.melismas[voice].rest()
        return self.bar_index <= self.melismas[voice].last_bar

    def _add_note(self, fields: Fields, onset: float, duration: float, sung: bool) -> None:
        staff = (fields["staff"].text or "1").strip() if "staff" in fields else "1"
        if staff in self.drum_staves:
            return
        alter = fields["alter"].text if "alter" in fields else None
        pitch, spelling = notes.written_pitch(fields["step"].text, alter, fields["octave"].text)
        semitones, fifths = self.transpositions.get(staff) or self.transpositions[_ALL_STAVES]
        pitch += semitones
        if duration < 0:  # Finale balances some nested tuplets so
            duration = notes.value_quarters(fields)
        tie = notes.tie_flags(fields["note"]) if "tie" in fields or "tied" in fields else 0
        if not 0 <= pitch <= 127:
            raise ValueError(pitch)
        index = self.staff_indices[staff] if staff in self.staff_indices else self._add_staff(staff)
        velocity = notes.velocity(loudness) if (loudness := fields["note"].get("dynamics")) else 0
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


def _meter(time: Element) -> Meter | None:
    """The meter, with a compound one such as 3+2/8 or 2/4 + 3/8 summed."""
    counts = [sum(map(int, re.findall(r"\d+", each.text or ""))) for each in time.findall("beats")]
    units = [int(each.text or 0) for each in time.findall("beat-type")]
    if not units or min(units) <= 0:
        return None
    count = sum(count * max(units) // unit for count, unit in zip(counts, units, strict=False))
    return Meter.if_playable(count, max(units))
