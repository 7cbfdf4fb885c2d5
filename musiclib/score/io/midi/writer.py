"""Writing Standard MIDI Files."""

import struct
from collections.abc import Iterator

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.score.io.midi import events as midi
from musiclib.score.io.midi.notes import DRUM_CHANNEL
from musiclib.score.model import Score
from musiclib.score.notes import EPSILON_QUARTERS, Ints
from musiclib.score.timeline import BarRun

_RESOLUTIONS = (480, 960, 1440, 3360, 10080)  # ticks in a quarter
_MOST_TICKS = 9_000_000  # pretty_midi, and so many other programs, refuse longer files
_LONGEST_WAIT_TICKS = 2**28 - 1


def midi_bytes(score: Score, *, program: int | None = None) -> bytes:
    """A MIDI file with a track for each part, on one General MIDI ``program`` or each its own."""
    resolution = _resolution(score)
    if score.length_quarters * resolution >= _LONGEST_WAIT_TICKS:
        raise MusiclibError("This music is too long for a MIDI file.")
    tracks = [_conductor_track(score, resolution)]
    for number, (part, notes) in enumerate(_track_notes(score)):
        channel = number % 15 + (number % 15 >= DRUM_CHANNEL)
        sound = (score.part_programs[part] or 0) if program is None else program
        tracks.append(
            b"\0"
            + _meta(midi.TRACK_NAME, score.part_names[part].encode(errors="replace"))
            + bytes([0, midi.PROGRAM + channel, sound])
            + _note_events(score, notes, channel, resolution)
        )
    if len(tracks) > midi.MOST_TRACKS:
        raise MusiclibError("This music has too many parts for a MIDI file.")
    chunks = [struct.pack(">4sIHHH", b"MThd", 6, 1, len(tracks), resolution)]
    for events in tracks:
        chunks += b"MTrk", (len(events) + 4).to_bytes(4), events, b"\0", _meta(midi.END_OF_TRACK)
    return b"".join(chunks)


def _conductor_track(score: Score, resolution: int) -> bytes:
    events = [
        (0.0, _meta(midi.TRACK_NAME, score.title.encode(errors="replace"))),
        (0.0, _meta(midi.TEXT, midi.OUR_MARK)),
    ]
    for each in score.written_signatures():
        is_minor = each.mode in ("minor", "aeolian")
        signature = struct.pack("b?", each.sharps, is_minor)
        events.append((each.start_quarters, _meta(midi.KEY_SIGNATURE, signature)))
    pickup = [BarRun(score.pickup_quarters, score.meter)] if score.pickup_quarters else []
    for run in (score.bar_runs[0], *pickup, *score.bar_runs[1:]):
        if run.meter.denominator.bit_count() == 1:
            meter = bytes([run.meter.numerator, run.meter.denominator.bit_length() - 1, 24, 8])
            events.append((max(0.0, run.downbeat_quarters), _meta(midi.TIME_SIGNATURE, meter)))
    for tempo in score.tempos:
        events.append((tempo.start_quarters, _meta(midi.TEMPO, round(6e7 / tempo.bpm).to_bytes(3))))
    track, now = bytearray(), 0
    for time, event in sorted(events, key=lambda each: each[0]):
        if time <= score.length_quarters:
            track += _number(round(time * resolution) - now) + event
            now = round(time * resolution)
    return bytes(track)


def _meta(kind: int, data: bytes = b"") -> bytes:
    return bytes([midi.META, kind]) + _number(len(data)) + data


def _number(value: int) -> bytes:
    """A variable-length quantity."""
    higher = [0x80 | value >> shift & 0x7F for shift in (21, 14, 7) if value >> shift]
    return bytes([*higher, value & 0x7F])


def _note_events(score: Score, notes: Ints, channel: int, resolution: int) -> bytes:
    ons = np.rint(score.onset_quarters[notes] * resolution).astype(np.int32)
    offs = np.maximum(np.rint(score.end_quarters[notes] * resolution).astype(np.int32), ons + 1)
    ticks = np.concatenate([offs, ons])
    order = np.argsort(ticks, kind="stable")
    waits = np.diff(ticks[order], prepend=np.int32(0))
    events = np.empty((len(order), 7), np.uint8)  # four bytes for the wait, and three of message
    used = np.ones(events.shape, bool)
    for column, shift in enumerate((21, 14, 7)):
        events[:, column], used[:, column] = 0x80 | waits >> shift & 0x7F, waits >> shift > 0
    events[:, 3] = waits & 0x7F
    events[:, 4] = np.where(order < len(notes), midi.NOTE_OFF, midi.NOTE_ON) + channel
    events[:, 5] = score.pitch[notes][order % len(notes)]
    events[:, 6] = score.velocity[notes].clip(1, 127)[order % len(notes)]
    return events[used].tobytes()


def _track_notes(score: Score) -> Iterator[tuple[int, Ints]]:
    """Each part, split further where it overlaps itself on one pitch, which a track cannot do."""
    lanes = score.unison_lanes(within_parts=True)
    order = np.lexsort((lanes, score.part))
    changes = (np.diff(score.part[order]) != 0) | (np.diff(lanes[order]) != 0)
    for notes in np.split(order, np.flatnonzero(changes) + 1):
        yield int(score.part[notes[0]]), notes


def _resolution(score: Score) -> int:
    """The coarsest resolution that holds every time exactly, or else the finest that fits."""
    times = np.concatenate([score.onset_quarters, score.end_quarters])
    fitting = [each for each in _RESOLUTIONS if each * score.length_quarters < _MOST_TICKS]
    for each in fitting:
        if np.all(np.abs(times - np.round(times * each) / each) < EPSILON_QUARTERS):
            return each
    return max(fitting, default=_RESOLUTIONS[0])
