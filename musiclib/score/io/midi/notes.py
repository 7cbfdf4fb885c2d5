"""From MIDI events to pitched notes: pairing each note-on with its end, and leaving out drums."""

import re
from collections import defaultdict, deque

import numpy as np

from musiclib.score.io.midi.events import (
    CONTROL,
    NOTE_OFF,
    NOTE_ON,
    SYSTEM_EXCLUSIVE,
    MidiEvents,
)
from musiclib.score.notes import Bools, Ints

DRUM_CHANNEL = 9  # counted from 0

_BANK_SELECT, _ALL_SOUND_OFF, _ALL_NOTES_OFF = 0, 120, 123
_GM2_DRUM_BANK, _GM2_MELODY_BANK, _XG_DRUM_BANKS = 120, 121, (126, 127)
_GS_MESSAGE = re.compile(rb"\x41.\x42\x12", re.S)
_GS_RHYTHM_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.S)
_GS_PART_CHANNELS = (DRUM_CHANNEL, *range(9), *range(10, 16))
_XG_MESSAGE = re.compile(rb"\x43[\x10-\x1f]\x4c")
_XG_PART_MODE = re.compile(rb"\x43[\x10-\x1f]\x4c\x08([\0-\x0f])\x07(.)", re.S)
_LONGEST_UNENDED_QUARTERS = 8
_UNENDED = -1


def pitched_notes(events: MidiEvents) -> tuple[Ints, Ints]:
    """Each pitched note's note-on, as an index into the events, and the tick at which it ends."""
    is_on = (events.kind == NOTE_ON) & (events.value > 0)
    rows = np.flatnonzero((events.kind == NOTE_ON) | (events.kind == NOTE_OFF))
    key = (events.track[rows] * 16 + events.channel[rows]) * 128 + events.number[rows]
    order = np.argsort(
        key.astype(np.min_scalar_type(key.max(initial=0))), kind="stable"
    )  # by radix
    rows, key = rows[order], key[order]
    tick, is_on = events.tick[rows], is_on[rows]

    # On most keys, the note-offs simply answer the note-ons in turn.
    stops = np.append(np.flatnonzero(key[1:] != key[:-1]) + 1, len(key))
    starts = np.append(0, stops[:-1])
    sounding = np.append(0, np.cumsum(2 * is_on - 1))
    is_orderly = sounding[stops] == sounding[starts]
    is_orderly &= np.minimum.reduceat(sounding, starts) >= sounding[starts]
    in_order = np.repeat(is_orderly, stops - starts)
    end = np.empty_like(tick)
    end[in_order & is_on] = tick[in_order & ~is_on]
    for span in map(slice, starts[~is_orderly], stops[~is_orderly]):
        end[span] = _paired_ends(
            tick[span].tolist(), is_on[span].tolist(), events.ticks_per_quarter
        )

    ons, tick, end, key = rows[is_on], tick[is_on], end[is_on], key[is_on]
    kept = ~_is_drum(events, ons)
    if np.all(end > tick):
        return ons[kept], end[kept]
    same_key_next = np.diff(key, append=-1) == 0
    next_strike = np.where(same_key_next, np.roll(tick, -1), events.track_ends[events.track[ons]])
    if (unended := end == _UNENDED).any():
        end[unended] = _guessed_ends(events, ons[unended], next_strike[unended])
    # A note of no length is dropped if its key is struck for another at the same time.
    is_echo = (end == tick) & same_key_next & (next_strike == tick)
    is_echo |= (end == tick) & np.roll(same_key_next & (next_strike == tick) & ~is_echo, 1)
    kept &= ~is_echo
    return ons[kept], end[kept]


def _paired_ends(ticks: list[int], is_on: list[bool], ticks_per_quarter: int) -> list[int]:
    """For each note-on of one key, when it ends. A stray event affects no other note.

    Note-ons that no note-off is left for, as with an unclosed bracket, are ``_UNENDED``. The rest
    end in the order in which they began.
    """
    ends = [_UNENDED] * len(ticks)
    spare_offs = len(ticks) - 2 * sum(is_on)
    sounding: list[int] = []
    paired: list[int] = []
    for index, tick in enumerate(ticks):
        if is_on[index]:
            if ends[index] == _UNENDED:
                sounding.append(index)
        elif sounding:
            paired += sounding.pop(), index
        elif is_on[index + 1 : index + 2] == [True]:
            # A note of no length may have its note-off first, but some programs send a spare
            # note-off before every note.
            is_close = ticks[index + 1] - tick <= ticks_per_quarter // 16
            if is_close and (spare_offs <= 0 or is_on[index + 2 : index + 3] != [False]):
                ends[index + 1] = ticks[index + 1]
            else:
                spare_offs -= 1
        else:
            spare_offs -= 1
    waiting: deque[int] = deque()
    for index in sorted(paired):
        if is_on[index]:
            waiting.append(index)
        else:
            ends[waiting.popleft()] = ticks[index]
    return ends


def _guessed_ends(events: MidiEvents, ons: Ints, next_strike: Ints) -> Ints:
    """A note with no note-off ends at All Notes Off, or else when its key is struck again.

    If neither comes soon, it lasts a quarter note, so that it cannot become a drone.
    """
    tick = events.tick[ons]
    is_soon = next_strike - tick <= _LONGEST_UNENDED_QUARTERS * events.ticks_per_quarter
    ends = np.where(is_soon, next_strike, tick + events.ticks_per_quarter)
    silences = (events.number == _ALL_SOUND_OFF) | (events.number >= _ALL_NOTES_OFF)
    silences &= events.kind == CONTROL
    for channel in np.unique(events.channel[silences]):
        times = np.sort(events.tick[silences & (events.channel == channel)])
        silenced = np.append(times, np.iinfo(np.int64).max)[np.searchsorted(times, tick, "right")]
        ends = np.where(
            (events.channel[ons] == channel) & (silenced <= next_strike), silenced, ends
        )
    return ends


def _is_drum(events: MidiEvents, ons: Ints) -> Bools:
    """Whether each note is on a drum channel: the tenth, or one that GS, XG or GM2 has set."""
    exclusive = [each for each in events.messages if each.kind == SYSTEM_EXCLUSIVE]
    modes: dict[int, dict[int, int]] = defaultdict(dict)  # by channel and tick: 1 for drums
    for message in exclusive:
        if part := _GS_RHYTHM_PART.match(message.data):
            modes[_GS_PART_CHANNELS[part[1][0] % 16]][message.tick] = part[2] != b"\0"
        elif part := _XG_PART_MODE.match(message.data):
            modes[part[1][0]][message.tick] = part[2] != b"\0"
    is_drum = _in_force(events, ons, modes, otherwise=events.channel[ons] == DRUM_CHANNEL)

    # In GS, XG's drum banks hold pitched sounds.
    is_gs = any(_GS_MESSAGE.match(each.data) for each in exclusive)
    is_xg = not is_gs or any(_XG_MESSAGE.match(each.data) for each in exclusive)
    bank_modes = {_GM2_DRUM_BANK: 1, _GM2_MELODY_BANK: 0} | dict.fromkeys(_XG_DRUM_BANKS * is_xg, 1)
    banks: dict[int, dict[int, int]] = defaultdict(dict)
    selects = (events.kind == CONTROL) & (events.number == _BANK_SELECT)
    columns = (each[selects].tolist() for each in (events.channel, events.tick, events.value))
    for channel, tick, bank in zip(*columns, strict=True):
        if bank in bank_modes or channel in banks:
            banks[channel][tick] = bank_modes.get(bank, -1)
    return _in_force(events, ons, banks, otherwise=is_drum)


def _in_force(
    events: MidiEvents, ons: Ints, settings: dict[int, dict[int, int]], *, otherwise: Bools
) -> Bools:
    """For each note, the last setting on its channel. One of -1 leaves it as it would be."""
    for channel, by_tick in settings.items():
        ticks, values = zip(*sorted(by_tick.items()), strict=True)
        value = np.array([-1, *values])[np.searchsorted(ticks, events.tick[ons], "right")]
        otherwise = np.where((events.channel[ons] == channel) & (value >= 0), value > 0, otherwise)
    return otherwise
