"""The events of a Standard MIDI File, as arrays.

MIDI libraries either pair the note events themselves, and wrongly where a file has a stray one, or
refuse a file over a wrong chunk length. So the bytes are read here. Nearly all events have two data
bytes; a regular expression finds each run of those, and NumPy decodes them together.
"""

import re
import struct
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from musiclib.errors import MusiclibError
from musiclib.limits import Limits
from musiclib.score.notes import Ints

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, PRESSURE = 0x80, 0x90, 0xB0, 0xC0, 0xD0
SYSTEM_EXCLUSIVE, META = 0xF0, 0xFF
TEXT, TRACK_NAME, INSTRUMENT_NAME, LYRIC = 0x01, 0x03, 0x04, 0x05
END_OF_TRACK, TEMPO, TIME_SIGNATURE, KEY_SIGNATURE = 0x2F, 0x51, 0x58, 0x59
OUR_MARK = b"Written by Musiclib"  # a text event; such a file's times need no quantizing

_NUMBER = re.compile(rb"[\x80-\xff]{0,3}[\0-\x7f]")
_RUN = re.compile(rb"(?:[\x80-\xff]{0,3}+[\0-\x7f][\x80-\xbf\xe0-\xef]?+[\0-\x7f][\0-\x7f]){1,500}")
_MOST_BYTES_A_NOTE = 25  # of the limit on notes, which leaves room for six controller events each
MOST_TRACKS = 2000
_CUT_SHORT = "Its MIDI data is cut short; save or download it again."
_DAMAGED = "Its MIDI data is damaged."


class Message(NamedTuple):
    """A meta event, whose ``kind`` is its type, or a system exclusive one."""

    tick: int
    track: int
    kind: int
    data: bytes


@dataclass(frozen=True)
class MidiEvents:
    """A file's note, control and program events, a track after another, and its messages."""

    ticks_per_quarter: int
    track_ends: Ints  # in ticks
    tick: Ints
    track: Ints
    kind: NDArray[np.uint8]
    channel: NDArray[np.uint8]
    number: NDArray[np.uint8]  # the pitch, controller or program
    value: NDArray[np.uint8]
    messages: list[Message]
    is_sequential: bool  # format 2, whose tracks are patterns that follow one another


def read_events(content: bytes, limits: Limits) -> MidiEvents:
    """The events from the header on. Tracks are found by their marks, not by stated lengths."""
    limits.check_notes(len(content) // _MOST_BYTES_A_NOTE)
    if len(content) < 14:
        raise MusiclibError(_CUT_SHORT)
    file_format, track_count, resolution = struct.unpack_from(">HHh", content, 8)
    if resolution <= 0:
        raise MusiclibError("It counts time in film frames, not beats; export it with a tempo.")
    stream = _Stream(content, limits)
    end = 14
    while (start := content.find(b"MTrk", end)) >= 0:
        if b"MThd\0\0\0\6" in content[end:start]:  # another file was stuck on behind
            break
        end = stream.add_track(
            start + 8, start + 8 + int.from_bytes(content[start + 4 : start + 8])
        )
    is_short = len(stream.track_stops) < track_count
    if not stream.track_stops or (is_short and content[end:] in (b"M", b"MT", b"MTr")):
        raise MusiclibError(_CUT_SHORT)
    return _decoded(stream, resolution, is_sequential=file_format == 2)


class _Stream:
    """Tracks rewritten so that each event is a time, perhaps a status byte, and two data bytes."""

    def __init__(self, content: bytes, limits: Limits) -> None:
        self.content = content
        self.limits = limits
        self.events = bytearray()
        self.track_stops: list[int] = []  # in ``events``
        self.messages: list[tuple[int, int, bytes]] = []  # place in ``events``, kind and data

    def add_track(self, start: int, stated_end: int) -> int:
        """Add the track whose events begin at ``start``, and return where it really ends."""
        content, end = self.content, stated_end
        if stated_end != len(content) and not content.startswith(b"MTrk", stated_end):
            following = content.find(b"MTrk", start)
            end = following if following >= 0 else len(content)
        before = len(self.events), len(self.messages)
        stop, has_end_mark = self._add_events(start, end)
        if not has_end_mark:
            if stated_end > len(content) and end == len(content):
                raise MusiclibError(_CUT_SHORT)
            if stated_end < end:  # what was read beyond it is padding
                del self.events[before[0] :], self.messages[before[1] :]
                end = stated_end
                stop, _ = self._add_events(start, end)
            if end - stop > 3:
                raise MusiclibError(_DAMAGED)
        self.events += b"\0\xff\0\0"  # so that no track is empty
        self.track_stops.append(len(self.events))
        if len(self.track_stops) > MOST_TRACKS:
            raise MusiclibError(f"It has more than {MOST_TRACKS:,} tracks.")
        return stop

    def _add_events(self, at: int, end: int) -> tuple[int, bool]:
        """Add events up to ``end`` or an End of Track: where they stop, and whether at that."""
        content, events = self.content, self.events
        width = 0  # data bytes under the running status
        while at < end:
            if width == 2 and (run := _RUN.match(content, at, end)):
                events += run[0]
                at = run.end()
                continue
            wait = _NUMBER.match(content, at, end - 1)
            if not wait:
                break
            body = wait.end()
            status = content[body] if content[body] & 0x80 else 0
            if status >= SYSTEM_EXCLUSIVE:
                kind = content[body + 1] if status == META and body + 1 < end else SYSTEM_EXCLUSIVE
                if kind == END_OF_TRACK:
                    events += wait[0] + b"\xff\0\0"
                    return min(body + 3, end), True
                size = _NUMBER.match(content, body + 1 + (status == META), end)
                if not size or (stop := size.end() + _number(size[0])) > end:
                    break
                self.messages.append((len(events), kind, content[size.end() : stop]))
                self.limits.check_notes(len(self.messages))
                events += wait[0] + b"\xff\0\0"
            else:
                if status:
                    width, body = 1 if status & 0xF0 in (PROGRAM, PRESSURE) else 2, body + 1
                if not width or (stop := body + width) > end:
                    break
                data = min(content[body], 127), min(content[stop - 1], 127)
                events += content[at:body] + bytes(data)
            at = stop
        return at, False


def _number(digits: bytes) -> int:
    """A variable-length quantity."""
    number = 0
    for digit in digits:
        number = number << 7 | digit & 0x7F
    return number


def _decoded(stream: _Stream, ticks_per_quarter: int, *, is_sequential: bool) -> MidiEvents:
    data = np.frombuffer(stream.events, np.uint8)
    # Just three bytes of each event are below 128: the last of its time, and its data.
    wait_at, number_at, value_at = np.flatnonzero(data < 128).astype(np.int32).reshape(-1, 3).T
    wait_digits = wait_at - np.append(np.int32(-1), value_at[:-1])
    tick = data[wait_at].astype(np.int64)
    for place in range(1, wait_digits.max()):
        longer = np.flatnonzero(wait_digits > place)
        tick[longer] += (data[wait_at[longer] - place] & 0x7F).astype(np.int64) << 7 * place
    np.cumsum(tick, out=tick)

    stops = np.searchsorted(wait_at, stream.track_stops)
    track = np.repeat(np.arange(len(stops), dtype=np.int32), np.diff(stops, prepend=0))
    if not is_sequential:
        tick -= np.append(0, tick[stops[:-1] - 1])[track]

    status = data[number_at - 1]
    is_message = status == META
    stated = np.where((status >= NOTE_OFF) & ~is_message, np.arange(len(status), dtype=np.int32), 0)
    status = status[np.maximum.accumulate(stated)]
    kind, channel = np.uint8(0xF0) & status, np.uint8(0x0F) & status
    kept = np.flatnonzero(~is_message & (kind <= PROGRAM))
    places = np.searchsorted(wait_at, [place for place, _, _ in stream.messages])
    rows = zip(tick[places].tolist(), track[places].tolist(), stream.messages, strict=True)
    return MidiEvents(
        ticks_per_quarter,
        tick[stops - 1],
        tick[kept],
        track[kept].astype(np.int64),
        kind[kept],
        channel[kept],
        data[number_at[kept]],
        data[value_at[kept]],
        [Message(time, number, *message[1:]) for time, number, message in rows],
        is_sequential,
    )
