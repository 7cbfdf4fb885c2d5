"""The player as an editor: what the browser is told of the tune, and the edits that it sends."""

from contextlib import suppress
from functools import cache

import streamlit as st

from musiclib.convert import file_bytes
from musiclib.harmony.harmonizing import Harmonization
from musiclib.harmony.numerals import printed
from musiclib.score.model import Score
from musiclib.score.theory import spell
from musiclib.ui.components.component import new_event, show_component
from musiclib.ui.compose.link import ComposeLink
from musiclib.ui.compose.sketch import Sketch, ticks

_KEY = "compose-grid"
_SCRIPTS = ("playback", "downloads", "editor_sketch", "editor_sound", "editor_grid", "editor_input")
_SAMPLED_PITCHES = range(39, 100, 6)
_SAMPLE_SPACING_S = 1.25


def take_drawing(link: ComposeLink) -> None:
    """Apply what has been drawn or selected in the browser since the last run."""
    match new_event(_KEY):
        case {"number": int(number), "sketch": fields, "selection": selection}:
            link.answered = number
            with suppress(ValueError):
                if (sketch := Sketch.of_fields(fields)) != link.sketch:
                    link.edit(sketch)
            bars = None
            match selection:
                case [int(first), int(last)] if 0 <= first <= last <= link.sketch.bars:
                    bars = range(first, last + 1)
            if bars != link.selection:
                link.bars.set(bars)
                link.close_takes()


def show_editor(link: ComposeLink, setting: Harmonization | None, mp3: str | None) -> None:
    """The grid, with any added voices and their chords, above the sound of it all."""
    sketch, selection = link.sketch, link.selection
    data = {
        "sketch": sketch.fields() | {"grid": _grid(sketch)},
        "selection": selection and [selection[0], selection[-1]],
        "answered": link.answered,
        "cue": link.cue,
        "voices": _voices(setting.score) if setting else [],
        "chords": _chords(setting, sketch) if setting else [],
        "samples": {"pitches": list(_SAMPLED_PITCHES), "spacing_s": _SAMPLE_SPACING_S},
    }
    with st.container(key="player-compose", gap="xsmall"):
        show_component("editor", data, key=_KEY, uses=_SCRIPTS)
        if mp3:
            st.audio(mp3, format="audio/mpeg")
    st.container(key="unseen-samples").audio(_samples(link.instrument.value), format="audio/mpeg")


@cache
def _samples(instrument: str) -> bytes:
    """A few notes in a row, from which the browser sounds any pitch."""
    notes = ((_SAMPLE_SPACING_S * at, 1, pitch) for at, pitch in enumerate(_SAMPLED_PITCHES))
    return file_bytes(Score.from_notes(notes, tempo_bpm=60), ".mp3", instrument=instrument)


def _grid(sketch: Sketch) -> dict:
    """What follows from the key, meter and tempo."""
    sharps = sketch.key.sharps
    flattest = sharps - (2 if sketch.key.mode == "minor" else 3)
    names = {7 * each % 12: printed(spell(each)) for each in range(flattest, flattest + 12)}
    return {
        "bar": sketch.bar_ticks,
        "beat": ticks(sketch.meter.beat_quarters),
        "mostBars": sketch.most_bars,
        "tick_s": sketch.seconds(1),
        "tonic": sketch.key.tonic,
        "scale": [7 * each % 12 for each in range(sharps - 1, sharps + 6)],
        "names": [names[pitch_class] for pitch_class in range(12)],
    }


def _voices(score: Score) -> list[tuple[int, ...]]:
    """Each added note's onset, length, pitch and part. The bass is always part 2."""
    lowest = len(score.part_names) - 1
    return [
        (ticks(onset), ticks(length), pitch, 2 if part == lowest else part - 1)
        for (onset, length, pitch), part in zip(score.notes(), score.part.tolist(), strict=True)
        if part
    ]


def _chords(setting: Harmonization, sketch: Sketch) -> list[dict]:
    """Each chord, with a menu that starts with itself."""
    rows, before = [], None
    for placed in setting.chords:
        start, chord = ticks(placed.onset_quarters), placed.chord
        offered = {each.symbol: each for each in (chord, *placed.alternatives, chord)}.values()
        first_note = next(note for note in sketch.notes if note.end > start)
        rows.append(
            {
                "tick": start,
                "length": ticks(placed.duration_quarters),
                "pinTick": max(start, first_note.onset),
                "text": printed(chord.numeral),
                "isPinned": placed.is_pinned,
                "isRepeated": chord == before,
                "options": [
                    (each.numeral, f"{printed(each.numeral)} · {printed(each.symbol)}")
                    for each in offered
                ],
            }
        )
        before = chord
    return rows
