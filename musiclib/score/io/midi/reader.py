"""Reading Standard MIDI Files."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from musiclib.limits import Limits
from musiclib.score.io.midi import events as midi
from musiclib.score.io.midi.events import MidiEvents, read_events
from musiclib.score.io.midi.lyrics import sung_notes
from musiclib.score.io.midi.notes import pitched_notes
from musiclib.score.io.midi.quantize import quantize
from musiclib.score.io.text import decoded, one_line
from musiclib.score.key import home_signature
from musiclib.score.model import Score
from musiclib.score.notes import Ints
from musiclib.score.theory import Meter
from musiclib.score.timeline import TEMPO_RANGE_BPM, BarRun, KeySignature, Tempo

_MIDI_DEFAULT_BPM = 120.0
_MOST_PROGRAM_CHANGES = 10_000  # only the earliest can matter
_NO_TITLE = re.compile(
    r"(untitled|unbenannt|conductor|control|tempo|master|track|spur|seq(uence)?|winjammer demo"
    r"|soft karaoke|words)?( ?track)?[\W\d]*",
    re.I,
)


def read_midi(content: bytes, limits: Limits) -> Score:
    """The pitched notes in a MIDI file, on a written grid. Each channel of a track is a part."""
    events = read_events(content[content.index(b"MThd") :], limits)
    limits.check_notes(int(np.sum(events.kind <= midi.NOTE_ON)) // 3)  # with room for drums
    ons, end_ticks = pitched_notes(events)
    limits.check_notes(len(ons))
    in_file_order = np.argsort(ons)
    ons, end_ticks = ons[in_file_order], end_ticks[in_file_order]
    if not len(ons):
        return Score.from_notes([])
    per_quarter, ticks = events.ticks_per_quarter, events.tick[ons]
    track = 0 if events.is_sequential else events.track[ons]
    part_ids, first_notes, part = np.unique(
        track * 16 + events.channel[ons], return_index=True, return_inverse=True
    )
    tracks, channels = np.divmod(part_ids.astype(np.int64), 16)
    names = _track_names(events)
    signatures = _key_signatures(events)
    sharps_from = {each.start_quarters: each.sharps for each in signatures}
    score = Score(
        ticks / per_quarter,
        (end_ticks - ticks) / per_quarter,
        events.number[ons].astype(np.int64),
        part,
        velocity=events.value[ons].astype(np.int64),
        title=_title(events, names, tracks),
        part_names=_part_names(names, tracks, channels),
        part_programs=_programs(events, ons[first_notes]),
        bar_runs=_bar_runs(events),
        tempos=_tempos(events),
        key_signatures=signatures,
        signature_sharps=home_signature(sharps_from, ticks.max() / per_quarter) or None,
    )
    limits.check_beats(score.length_in_beats)
    if (sung := sung_notes(score, events.messages, tracks, per_quarter)).any():
        score = replace(score, sung=sung)
    is_ours = any(each.data == midi.OUR_MARK for each in events.messages)
    return quantize(score, per_quarter, from_notation=is_ours)


def _settings(events: MidiEvents, kind: int, size: int) -> list[tuple[float, bytes]]:
    """The last meta event of a kind at each time, in quarters, if it has its ``size`` in bytes."""
    found = {m.tick: m.data for m in events.messages if m.kind == kind and len(m.data) >= size}
    return [(tick / events.ticks_per_quarter, found[tick]) for tick in sorted(found)]


def _track_names(events: MidiEvents) -> dict[int, str]:
    """Each track's first name, or failing that its instrument's."""
    names: dict[int, bytes] = {}
    for kind in (midi.TRACK_NAME, midi.INSTRUMENT_NAME):
        for each in events.messages:
            if each.kind == kind and (name := _tidied(each.data)):
                names.setdefault(each.track, name)
    lines = map(one_line, decoded(b"\n".join(names.values())).split("\n"))
    return {track: line for track, line in zip(names, lines, strict=False) if line}


def _tidied(text: bytes) -> bytes:
    return b" ".join(text.replace(b"\0", b" ").split())


def _title(events: MidiEvents, names: dict[int, str], part_tracks: Ints) -> str:
    """A karaoke heading, or the first track's name unless that names one part among several."""
    for each in events.messages:
        if each.kind == midi.TEXT and each.data.startswith(b"@T"):
            return one_line(decoded(_tidied(each.data[2:])))
    names_a_part = part_tracks[0] == 0 and part_tracks[-1] > 0
    return "" if names_a_part or _NO_TITLE.fullmatch(names.get(0, "")) else names[0]


def _part_names(names: dict[int, str], tracks: Ints, channels: Ints) -> tuple[str, ...]:
    parts_in = Counter(tracks.tolist())

    def name(number: int, track: int, channel: int) -> str:
        if parts_in[track] == 1:
            return names.get(track, f"Track {number}")
        if len(parts_in) == 1 or track not in names:  # the track's name is the piece's
            return f"Track {number}"
        return f"{names[track]}, channel {channel + 1}"

    return tuple(map(name, range(1, len(tracks) + 1), tracks.tolist(), channels.tolist()))


def _programs(events: MidiEvents, first_notes: Ints) -> tuple[int | None, ...]:
    """The program in force on each part's channel at its first note; its own track's wins."""
    changes = np.flatnonzero(events.kind == midi.PROGRAM)
    changes = changes[np.argsort(events.tick[changes], kind="stable")]
    by_channel, by_track = defaultdict(list), defaultdict(list)
    for row in changes[:_MOST_PROGRAM_CHANGES].tolist():
        by_channel[events.channel[row]].append(row)
        by_track[events.track[row], events.channel[row]].append(row)

    def program(note: int) -> int | None:
        channel = events.channel[note]
        for rows in (by_track[events.track[note], channel], by_channel[channel]):
            if earlier := bisect_right(rows, events.tick[note], key=events.tick.__getitem__):
                return int(events.number[rows[earlier - 1]])
        return None

    return tuple(map(program, first_notes.tolist()))


def _tempos(events: MidiEvents) -> tuple[Tempo, ...]:
    slowest, fastest = TEMPO_RANGE_BPM
    bpm_from = {0.0: _MIDI_DEFAULT_BPM} | {
        time: round(min(max(6e7 / (int.from_bytes(data[:3]) or 1), slowest), fastest), 3)
        for time, data in _settings(events, midi.TEMPO, 3)
    }
    return tuple(Tempo(*each) for each in bpm_from.items())


def _key_signatures(events: MidiEvents) -> tuple[KeySignature, ...]:
    signatures: list[KeySignature] = []
    for time, data in _settings(events, midi.KEY_SIGNATURE, 2):
        sharps = int.from_bytes(data[:1], signed=True)
        if abs(sharps) <= 7 and not (signatures and signatures[-1].sharps == sharps):
            # Most programs write "major" whatever the mode.
            signatures.append(
                KeySignature(time if signatures else 0.0, sharps, "minor" * (data[1] == 1))
            )
    # And most sequencers write C major whatever the music.
    return tuple(signatures) if any(each.sharps or each.mode for each in signatures) else ()


def _bar_runs(events: MidiEvents) -> tuple[BarRun, ...]:
    meters = {0.0: Meter()} | {
        time: meter
        for time, data in _settings(events, midi.TIME_SIGNATURE, 2)
        if (meter := Meter.if_playable(data[0], 2 ** data[1]))
    }
    first, *later = (BarRun(*each) for each in meters.items())
    if later and later[0].downbeat_quarters < later[0].meter.bar_quarters:
        # A pickup is written as a short opening bar.
        downbeat = later[0].downbeat_quarters - later[0].meter.bar_quarters
        if later[0].downbeat_quarters <= first.meter.bar_quarters:
            first = replace(later.pop(0), downbeat_quarters=downbeat)
    return (first, *later)
