"""From a written sheet to the notes that are played: bars unfolded, ties merged."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from musiclib.limits import Limits
from musiclib.score.io.repeats import playing_order
from musiclib.score.io.sheet import TIE_START, TIE_STOP, Bar, Sheet
from musiclib.score.key import home_signature
from musiclib.score.model import Score
from musiclib.score.notes import COLUMN_TYPES, DEFAULT_VELOCITY, EPSILON_QUARTERS, Ints
from musiclib.score.theory import Meter
from musiclib.score.timeline import DEFAULT_TEMPO_BPM, BarRun, KeySignature, Tempo

_SHORTEST_QUARTERS = 1e-4
_DOUBLED_SHARE = 0.8  # of a tablature's notes that must stand on a staff for it to be a copy
_LONGEST_TIE_GAP_QUARTERS = 4.0  # a broken chord's notes are tied across the notes between


def perform(sheet: Sheet, limits: Limits) -> Score:
    """The score that ``sheet`` sounds like."""
    written = _without_doubling_tablature(sheet, sheet.notes.table())
    rows = np.argsort(written["bar"], kind="stable")
    rows = rows[written["bar"][rows] < len(sheet.bars)]
    if not len(rows):
        return Score.from_notes([])
    counts = np.bincount(written["bar"][rows].astype(np.int64), minlength=len(sheet.bars))
    order = _bounded_order(sheet, counts.tolist(), limits)

    meters = _meters(sheet.bars)
    # A bar lasts as long as its longest voice, even when that is short or overfull.
    lengths = np.array(
        [
            bar.filled_quarters or min(bar.rest_quarters or np.inf, meter.bar_quarters)
            for bar, meter in zip(sheet.bars, meters, strict=True)
        ]
    )[order]
    limits.check_beats(lengths.max() + written["duration_quarters"].max())
    starts = np.cumsum(lengths) - lengths

    played = np.repeat(np.arange(len(order)), counts[order])
    shift = (np.cumsum(counts) - counts)[order] - (np.cumsum(counts[order]) - counts[order])
    notes = written.take(rows[np.arange(len(played)) + shift[played]])
    staff = notes["part"].astype(np.int64)
    instrument = np.array([each.instrument for each in sheet.staves], np.int64)[staff]
    _apply_dynamics(sheet, notes, instrument)
    notes["onset_quarters"] += starts[played]
    stretch = np.cumsum(np.diff(order, prepend=-1) != 1)[played]
    _merge_ties(notes, instrument, stretch)

    kept = notes["duration_quarters"] > _SHORTEST_QUARTERS
    from_top = np.lexsort(np.transpose([(each.rank, each.instrument) for each in sheet.staves]))
    used, part = np.unique(np.argsort(from_top)[staff[kept]], return_inverse=True)
    staves = [sheet.staves[each] for each in from_top[used]]
    signatures = _key_signatures(sheet.bars, order, starts.tolist())
    sharps_from = {each.start_quarters: each.sharps for each in signatures}
    columns: dict[str, Any] = {name: notes[name][kept] for name in COLUMN_TYPES} | {"part": part}
    return Score(
        **columns,
        title=sheet.title,
        part_names=tuple(each.name for each in staves),
        part_programs=tuple(each.program for each in staves),
        bar_runs=_bar_runs(starts.tolist(), lengths.tolist(), [meters[i] for i in order]),
        tempos=_tempos(sheet.bars, order, starts.tolist()),
        key_signatures=signatures,
        signature_sharps=home_signature(sharps_from, lengths.sum()),
        known_key=sheet.known_key,
    )


def _bounded_order(sheet: Sheet, note_counts: list[int], limits: Limits) -> list[int]:
    order, notes = [], 0
    for section in sheet.form or [range(len(sheet.bars))]:
        for index in playing_order(sheet.bars[section.start : section.stop]):
            order.append(section[index])
            notes += note_counts[section[index]]
            limits.check_size(notes, len(order))
    return order


def _without_doubling_tablature(sheet: Sheet, notes: NDArray) -> NDArray:
    def moments(rows: NDArray) -> set[tuple[float, float, float]]:
        columns = rows["bar"], rows["onset_quarters"].round(3), rows["pitch"] % 12
        return set(zip(*columns, strict=True))

    tablatures = [i for i, staff in enumerate(sheet.staves) if staff.is_tablature]
    on_staves = moments(notes[~np.isin(notes["part"], tablatures)]) if tablatures else set()
    for index in tablatures:
        fretted = moments(notes[notes["part"] == index])
        if len(fretted & on_staves) >= _DOUBLED_SHARE * len(fretted):
            notes = notes[notes["part"] != index]
    return notes


def _apply_dynamics(sheet: Sheet, notes: NDArray, instrument: Ints) -> None:
    """Give each note without a velocity that of its instrument's last mark.

    An instrument with no marks at all, as a song's voice often is, follows the most marked one.
    """
    unset = notes["velocity"] == 0
    notes["velocity"][unset] = DEFAULT_VELOCITY
    if not sheet.dynamics:
        return
    # Complex numbers sort by their real part first, so these sort by bar and then time.
    places = notes["bar"] + 1j * (notes["onset_quarters"] + EPSILON_QUARTERS)
    most_marked = max(sheet.dynamics.values(), key=len)
    for each in np.unique(instrument).tolist():
        marks = sorted(sheet.dynamics.get(each, most_marked).items())
        levels = np.array([DEFAULT_VELOCITY, *(level for _, level in marks)]).round()
        rows = unset & (instrument == each)
        notes["velocity"][rows] = levels[
            np.searchsorted([complex(*place) for place, _ in marks], places[rows])
        ]


def _meters(bars: Sequence[Bar]) -> list[Meter]:
    meter = next((bar.meter for bar in bars if bar.meter), Meter())
    return [meter := bar.meter or meter for bar in bars]


def _merge_ties(notes: NDArray, instrument: Ints, stretch: Ints) -> None:
    """Add each tied note's duration to the note that it continues, and set its own to 0.

    ``stretch`` tells apart the runs of bars between jumps. A tie whose end is not marked still
    joins the next note, but not across a jump.
    """
    if not notes["tie"].any():
        return
    onset, duration, tie = notes["onset_quarters"], notes["duration_quarters"], notes["tie"]
    string = instrument * 1000 + notes["pitch"].astype(np.int64)  # one pitch of one instrument
    order = np.lexsort((onset, string))
    tie = tie[order].astype(np.int64)
    # Indexing a memoryview is as quick as indexing a list, and takes none of its memory.
    starts, ends = onset[order].data, (onset + duration)[order].data
    strings, ties, stretches = string[order].data, tie.data, stretch[order].data
    head_of: dict[int, int] = {}
    merged = duration[order]

    def continuation(note: int) -> int | None:
        unmarked = loose = None
        for other in range(note + 1, min(note + 12, len(starts))):
            gap = starts[other] - ends[note]
            if strings[other] != strings[note] or gap > _LONGEST_TIE_GAP_QUARTERS:
                break
            if other in head_of or starts[other] - starts[note] < EPSILON_QUARTERS:
                continue
            touches, marked = abs(gap) < EPSILON_QUARTERS, ties[other] & TIE_STOP
            if touches and marked:
                return other
            if stretches[other] == stretches[note]:
                unmarked = unmarked or (other if touches else None)
                loose = loose or (other if marked else None)
            if gap > EPSILON_QUARTERS:
                break
        return unmarked or loose

    for note in np.flatnonzero(tie & TIE_START).tolist():
        if (following := continuation(note)) is not None:
            head = head_of[following] = head_of.get(note, note)
            merged[head] = max(merged[head], ends[following] - starts[head])
            merged[following] = 0
    duration[order] = merged


def _bar_runs(starts: list[float], lengths: list[float], meters: list[Meter]) -> tuple[BarRun, ...]:
    """Regular runs of bars. Two short bars that make a whole, as at a repeat, count as one."""
    runs: list[BarRun] = []
    for index, (start, length, meter) in enumerate(zip(starts, lengths, meters, strict=True)):
        full = meter.bar_quarters
        short = length < full - EPSILON_QUARTERS
        if not runs:
            runs.append(BarRun(length - full if short and len(starts) > 1 else 0.0, meter))
            continue
        into_bar = (start - runs[-1].downbeat_quarters + EPSILON_QUARTERS) % full
        completes_bar = short and lengths[index - 1] < full and into_bar + length < full + 1e-4
        is_new = meter is not meters[index - 1] and meter != runs[-1].meter
        if is_new or not (into_bar < 2 * EPSILON_QUARTERS or completes_bar):
            runs.append(BarRun(start, meter))
    return tuple(runs) or (BarRun(),)


def _key_signatures(
    bars: Sequence[Bar], order: list[int], starts: list[float]
) -> tuple[KeySignature, ...]:
    """Key changes as played: a bar has the signature in force where it is written."""
    if all(bar.sharps is None for bar in bars):
        return ()
    latest = (0, "")
    in_force = [latest := latest if bar.sharps is None else (bar.sharps, bar.mode) for bar in bars]
    return tuple(
        KeySignature(start, *in_force[index])
        for index, before, start in zip(order, [-1, *order], starts, strict=False)
        if before < 0 or in_force[index] != in_force[before]
    )


def _tempos(bars: Sequence[Bar], order: list[int], starts: list[float]) -> tuple[Tempo, ...]:
    """Tempo changes as played: a bar has the tempo in force where it is written."""
    marked = (bar.tempos for bar in bars if bar.tempos)
    opening = next((tempos[min(tempos)] for tempos in marked), DEFAULT_TEMPO_BPM)
    bpm = opening
    closing = [bpm := bar.tempos[max(bar.tempos)] if bar.tempos else bpm for bar in bars]
    tempos: list[Tempo] = []
    for index, start in zip(order, starts, strict=True):
        changes = [(0.0, closing[index - 1] if index else opening)]
        if marks := bars[index].tempos:
            changes = sorted((dict(changes) | marks).items())
        for offset, bpm in changes:
            if not tempos or bpm != tempos[-1].bpm:
                time = max(start + offset, tempos[-1].start_quarters) if tempos else 0.0
                tempos.append(Tempo(time, bpm))
    return tuple(tempos) or (Tempo(),)
