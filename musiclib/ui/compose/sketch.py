"""The tune on the Compose page, and its form in a link."""

import base64
import json
import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.harmony.harmonizing.chords import parse_pin
from musiclib.score.model import Score
from musiclib.score.theory import Key, Meter

TICKS_A_QUARTER = 24  # enough for 32nd notes and triplets
MOST_QUARTERS = 400
TEMPO_RANGE_BPM = (30, 300)
LINK_VERSION = "1"
_MOST_LINK_BYTES = 200_000  # once unpacked


class Note(NamedTuple):
    """A note, with its times in ticks, and whether a model wrote it."""

    onset: int
    length: int
    pitch: int
    is_models: int = 0

    @property
    def end(self) -> int:
        """When it ends."""
        return self.onset + self.length


def ticks(quarters: float) -> int:
    """The nearest whole number of ticks."""
    return round(quarters * TICKS_A_QUARTER)


@dataclass(frozen=True)
class Sketch:
    """One note at a time, in one key, meter and tempo. An impossible one raises ``ValueError``.

    Attributes
    ----------
    notes : tuple of Note
    bars : int
        How many full bars the grid has, empty ones included.
    pickup : int
        The ticks before bar 1.
    pins : tuple of (int, str)
        The tick and the Roman numeral of each pinned chord.
    """

    notes: tuple[Note, ...]
    bars: int
    key: Key
    meter: Meter
    tempo_bpm: int = 100
    pickup: int = 0
    pins: tuple[tuple[int, str], ...] = ()

    def __post_init__(self) -> None:
        numbers = [self.bars, self.tempo_bpm, self.pickup, *(tick for tick, _ in self.pins)]
        edges = [0, *(edge for note in self.notes for edge in (note.onset, note.end))]
        if not (
            all(type(each) is int for row in (numbers, *self.notes) for each in row)
            and self.meter.denominator <= 32
            and 1 <= self.bars <= self.most_bars
            and 0 <= self.pickup < self.bar_ticks
            and TEMPO_RANGE_BPM[0] <= self.tempo_bpm <= TEMPO_RANGE_BPM[1]
            and all(left <= right for left, right in pairwise([*edges, self.end]))
            and all(note.length > 0 and 0 <= note.pitch < 128 for note in self.notes)
        ):
            raise ValueError("not a tune that the grid can hold")

    @property
    def bar_ticks(self) -> int:
        """The length of a full bar."""
        return ticks(self.meter.bar_quarters)

    @property
    def most_bars(self) -> int:
        """The most that the grid can have."""
        return _most_bars(self.meter)

    @property
    def end(self) -> int:
        """The tick at which the grid ends."""
        return self.bar_start(self.bars + 1)

    def bar_start(self, bar: int) -> int:
        """The tick at which a bar starts. As in print, a pickup is bar 0."""
        return max(0, self.pickup + (bar - 1) * self.bar_ticks)

    def bar_at(self, tick: int) -> int:
        """The bar that holds a tick."""
        return (tick - self.pickup) // self.bar_ticks + 1

    def seconds(self, tick: float) -> float:
        """The clock time of a tick."""
        return 60 * tick / TICKS_A_QUARTER / self.tempo_bpm

    def score(self) -> Score:
        """The tune as the rest of the library takes it."""
        return Score.from_notes(
            ((n.onset / TICKS_A_QUARTER, n.length / TICKS_A_QUARTER, n.pitch) for n in self.notes),
            title="My tune",
            meter=self.meter,
            pickup_quarters=self.pickup / TICKS_A_QUARTER,
            tempo_bpm=self.tempo_bpm,
            key=self.key,
        )

    @classmethod
    def of_line(cls, line: Score) -> Self:
        """As much of a melody as fits, in its opening meter and tempo."""
        meter = line.meter
        if meter.denominator > 32 or meter.numerator > 99:
            meter = Meter()
        tempo = int(np.clip(round(line.tempo_bpm), *TEMPO_RANGE_BPM))
        pickup = ticks(line.pickup_quarters) % ticks(meter.bar_quarters)
        return cls((), 1, line.key, meter, tempo, pickup).holding(notes_of(line))

    def holding(self, notes: Iterable[Note]) -> Self:
        """With these notes instead, each cut off by the next, and more bars if they need them."""
        limit = self.bar_start(self.most_bars + 1)
        ordered = [*sorted(note for note in notes if note.onset < limit), Note(limit, 0, 0)]
        kept = tuple(
            note._replace(length=min(note.end, following.onset) - note.onset)
            for note, following in pairwise(ordered)
            if note.onset < following.onset
        )
        needed = self.bar_at(kept[-1].end - 1) if kept else 1
        return replace(self, notes=kept, bars=max(self.bars, needed))

    def barred(self, meter: Meter, pickup: int) -> Self:
        """The same notes under other barlines, if they all fit."""
        bar = ticks(meter.bar_quarters)
        pickup %= bar
        bars = min(max(1, round((self.end - pickup) / bar)), _most_bars(meter))
        empty = replace(self, notes=(), meter=meter, pickup=pickup, bars=bars)
        return empty.holding(self.notes)

    def transposed(self, semitones: int) -> Self:
        """The tune and its key moved up, unless that would leave MIDI's range."""
        notes = tuple(note._replace(pitch=note.pitch + semitones) for note in self.notes)
        if not all(0 <= note.pitch < 128 for note in notes):
            return self
        return replace(self, notes=notes, key=Key.on(self.key.tonic + semitones, self.key.mode))

    def fields(self) -> dict[str, Any]:
        """The sketch as JSON holds it."""
        return {**vars(self), "key": str(self.key), "meter": str(self.meter)}

    @classmethod
    def of_fields(cls, fields: Any) -> Self:
        """The sketch that ``fields`` gave. They come from a browser, so they may be anything."""
        try:
            key = Key.parse(fields["key"])
            pins = tuple((tick, name) for tick, name in fields["pins"])
            for _, name in pins:
                parse_pin(name, key)
            notes = tuple(Note(*each) for each in fields["notes"])
            meter = Meter.parse(fields["meter"])
            return cls(
                notes, fields["bars"], key, meter, fields["tempo_bpm"], fields["pickup"], pins
            )
        except (MusiclibError, TypeError, KeyError, AttributeError) as error:
            raise ValueError("not a sketch") from error

    def encoded(self) -> str:
        """The text for a link. ``docs/compose.md`` gives the format."""
        pairs = list(pairwise([Note(0, 0, 0), *self.notes]))
        columns = [
            [note.onset - before.end for before, note in pairs],
            [note.length for note in self.notes],
            [note.pitch - before.pitch for before, note in pairs],
            [note.is_models for note in self.notes],
        ]
        head = [str(self.key), str(self.meter), self.tempo_bpm, self.pickup, self.bars, self.pins]
        packed = zlib.compress(json.dumps(head + columns, separators=(",", ":")).encode(), 9)
        return f"{LINK_VERSION}.{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"

    @classmethod
    def decoded(cls, text: str) -> Self:
        """The sketch in a link's text."""
        version, _, body = text.partition(".")
        if version != LINK_VERSION:
            raise ValueError("another version")
        try:
            unpacker = zlib.decompressobj()
            unpacked = unpacker.decompress(base64.urlsafe_b64decode(body + "=="), _MOST_LINK_BYTES)
            *head, rests, lengths, moves, authors = json.loads(unpacked)
            ends = accumulate(map(sum, zip(rests, lengths, strict=True)))
            onsets = [end - length for end, length in zip(ends, lengths, strict=True)]
            notes = list(zip(onsets, lengths, accumulate(moves), authors, strict=True))
        except (zlib.error, TypeError, RecursionError) as error:
            raise ValueError("a damaged link") from error
        names = "key", "meter", "tempo_bpm", "pickup", "bars", "pins"
        return cls.of_fields(dict(zip(names, head, strict=True)) | {"notes": notes})


def _most_bars(meter: Meter) -> int:
    return math.ceil(MOST_QUARTERS / max(meter.bar_quarters, 1))


def notes_of(line: Score) -> list[Note]:
    """A score's notes, moved to the nearest ticks."""
    return [
        Note(ticks(onset), max(1, ticks(onset + length) - ticks(onset)), pitch)
        for onset, length, pitch in line.notes()
    ]
