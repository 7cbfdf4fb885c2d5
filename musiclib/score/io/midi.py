"""Reading and writing Standard MIDI Files."""

import io
import struct
from dataclasses import replace
from typing import Any

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.limits import Limits
from musiclib.score.io.quantize import quantize
from musiclib.score.key import home_signature
from musiclib.score.model import EPSILON_QUARTERS, TEMPO_RANGE_BPM, BarRun, Score, Tempo
from musiclib.score.theory import Meter, spell

_MIDI_DEFAULT_BPM = 120.0
_RESOLUTIONS = (480, 960, 1440, 3360, 10080)  # ticks in a quarter
_MOST_TICKS = 9_000_000  # pretty_midi, and so many other programs, refuse longer files
_VELOCITY = 80


def read_midi(content: bytes, limits: Limits) -> Score:
    """The pitched notes in a MIDI file, on a written grid."""
    import symusic

    content = _known_chunks(content[content.index(b"MThd") :])
    try:
        midi = symusic.Score.from_midi(content, sanitize_data=True)
    except (RuntimeError, ValueError, IndexError) as error:
        raise MusiclibError("Its MIDI data is damaged.") from error
    tracks = [track for track in midi.tracks if not track.is_drum and len(track.notes)]
    limits.check_notes(sum(len(track.notes) for track in tracks))
    if not tracks:
        return Score.from_notes([])

    notes = [track.notes.numpy() for track in tracks]
    ticks, lengths, pitch, velocity = (
        np.concatenate([each[name] for each in notes]).astype(np.int64)
        for name in ("time", "duration", "pitch", "velocity")
    )
    if min(ticks.min(), lengths.min()) < 0:
        raise MusiclibError("Its MIDI data is damaged.")
    tick = 1 / midi.ticks_per_quarter
    onset, end = quantize(ticks * tick, (ticks + lengths) * tick, tick_quarters=tick)
    tempos = {0.0: _MIDI_DEFAULT_BPM} | {
        each.time * tick: round(float(np.clip(6e7 / max(each.mspq, 1), *TEMPO_RANGE_BPM)), 3)
        for each in midi.tempos
    }
    signatures = {each.time: each.key for each in midi.key_signatures if abs(each.key) <= 7}
    return Score(
        onset,
        end - onset,
        pitch,
        np.repeat(np.arange(len(tracks)), [len(track.notes) for track in tracks]),
        part_names=tuple(_name(track, number) for number, track in enumerate(tracks, 1)),
        velocity=velocity,
        part_programs=tuple(track.program for track in tracks),
        bar_runs=_bar_runs(midi),
        tempos=tuple(Tempo(*each) for each in sorted(tempos.items())),
        # Most sequencers write C major whatever the music.
        signature_sharps=home_signature(signatures, ticks.max()) or None,
    )


def _known_chunks(content: bytes) -> bytes:
    """The header and tracks, checked to be whole, without a maker's own chunks or padding."""
    if len(content) < 14:
        raise MusiclibError("Its MIDI data is cut short; save or download it again.")
    header_size, _, track_count, resolution = struct.unpack_from(">IHHh", content, 4)
    if resolution <= 0:
        raise MusiclibError("It counts time in film frames, not beats; export it with a tempo.")
    tracks: list[bytes] = []
    start = 8 + header_size
    while len(tracks) < track_count:
        end = start + 8 + int.from_bytes(content[start + 4 : start + 8])
        if end > len(content):
            raise MusiclibError("Its MIDI data is cut short; save or download it again.")
        if content.startswith(b"MTrk", start):
            tracks.append(content[start:end])
        start = end
    return b"MThd\0\0\0\6" + content[8:14] + b"".join(tracks)


def _name(track: Any, number: int) -> str:
    return " ".join(track.name.replace("\0", " ").split()) or f"Track {number}"


def _bar_runs(midi: Any) -> tuple[BarRun, ...]:
    meters = {0.0: Meter()} | {
        each.time / midi.ticks_per_quarter: meter
        for each in midi.time_signatures
        if (meter := Meter.if_playable(each.numerator, each.denominator))
    }
    first, *later = (BarRun(*each) for each in sorted(meters.items()))
    if later and later[0].downbeat_quarters < later[0].meter.bar_quarters:
        # A pickup is written as a short opening bar.
        downbeat = later[0].downbeat_quarters - later[0].meter.bar_quarters
        if later[0].downbeat_quarters <= first.meter.bar_quarters:
            first = replace(later.pop(0), downbeat_quarters=downbeat)
    return (first, *later)


def midi_bytes(score: Score, *, program: int = 0) -> bytes:
    """A MIDI file with a track for each part, played by a General MIDI ``program``."""
    import mido

    resolution = _resolution(score)

    def track(events: list[tuple[float, Any]]) -> Any:
        ticks = np.round(np.array([time for time, _ in events]) * resolution).astype(int)
        order = np.argsort(ticks, kind="stable")
        for index, wait in zip(order, np.diff(ticks[order], prepend=0).tolist(), strict=True):
            events[index][1].time = wait
        return mido.MidiTrack(events[index][1] for index in order)

    meta = mido.MetaMessage
    key_name = spell(score.key.tonic_fifths) + "m" * (score.key.mode == "minor")
    conductor = [
        (0.0, meta("track_name", name=score.title)),
        (0.0, meta("key_signature", key=key_name)),
    ]
    pickup = [BarRun(score.pickup_quarters, score.meter)] if score.pickup_quarters else []
    for run in (score.bar_runs[0], *pickup, *score.bar_runs[1:]):
        if run.meter.denominator.bit_count() == 1:
            signature = meta("time_signature", **vars(run.meter))
            conductor.append((max(0.0, run.downbeat_quarters), signature))
    conductor += [
        (each.start_quarters, meta("set_tempo", tempo=mido.bpm2tempo(each.bpm)))
        for each in score.tempos
    ]
    midi = mido.MidiFile(ticks_per_beat=resolution, charset="utf-8", tracks=[track(conductor)])
    for number, (name, notes) in enumerate(_tracks(score)):
        channel = number % 15 + (number % 15 >= 9)  # channel 9 is the drums'
        events = [
            (0.0, meta("track_name", name=name)),
            (0.0, mido.Message("program_change", channel=channel, program=program)),
        ]
        ends = np.maximum(notes.end_quarters, notes.onset_quarters + 1 / resolution)
        for kind, times in (("note_off", ends), ("note_on", notes.onset_quarters)):
            events += [
                (time, mido.Message(kind, True, channel=channel, note=pitch, velocity=_VELOCITY))
                for time, pitch in zip(times.tolist(), notes.pitch.tolist(), strict=True)
            ]
        midi.tracks.append(track(events))
    file = io.BytesIO()
    midi.save(file=file)
    return file.getvalue()


def _tracks(score: Score) -> list[tuple[str, Score]]:
    """Each part, split further where it overlaps itself on one pitch, which a track cannot do."""
    tracks = []
    for index, name in enumerate(score.part_names):
        notes = score.select(score.part == index)
        lanes = notes.unison_lanes()
        tracks += [(name, notes.select(lanes == lane)) for lane in np.unique(lanes)]
    return tracks


def _resolution(score: Score) -> int:
    """The coarsest resolution that holds every time exactly, or else the finest that fits."""
    times = np.concatenate([score.onset_quarters, score.end_quarters])
    fitting = [each for each in _RESOLUTIONS if each * score.length_quarters < _MOST_TICKS]
    for each in fitting:
        if np.all(np.abs(times - np.round(times * each) / each) < EPSILON_QUARTERS):
            return each
    return max(fitting, default=_RESOLUTIONS[0])
