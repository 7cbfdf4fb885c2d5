"""The ``Score``: the notes that are played, as arrays. Time is in quarter notes from 0."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from musiclib.errors import MusiclibError
from musiclib.score.key import estimate_key
from musiclib.score.notes import EPSILON_QUARTERS, UNSPELLED, Floats, Ints, NoteTable
from musiclib.score.theory import Key, Meter
from musiclib.score.timeline import (
    DEFAULT_TEMPO_BPM,
    TEMPO_RANGE_BPM,
    BarRun,
    KeySignature,
    Tempo,
    clock_seconds,
)


@dataclass(frozen=True, eq=False, repr=False)
class Score(NoteTable):
    """A piece: the columns of a ``NoteTable``, with its parts, bars, tempos and keys.

    Attributes
    ----------
    title : str
    part_names : tuple of str
        What the ``part`` column indexes.
    part_programs : tuple of int or None
        Each part's General MIDI program, from 0, where the file gives one.
    bar_runs, tempos, key_signatures : tuple
        The meters, tempos and written signatures, each from a time on, as they are played.
    signature_sharps : int or None
        The home key's signature, if the file has one. It guides the estimate in ``key``.
    known_key : Key or None
        Overrides that estimate.

    Examples
    --------
    >>> tune = Score.from_notes([(0, 1, 67), (1, 1, 71), (2, 1, 74), (3, 4, 67)], title="Call")
    >>> tune
    <Score 'Call': 4 notes, G major, 4/4>
    >>> tune.transposed(2).pitch.tolist()
    [69, 73, 76, 69]
    """

    title: str = ""
    part_names: tuple[str, ...] = ("Melody",)
    bar_runs: tuple[BarRun, ...] = (BarRun(),)
    tempos: tuple[Tempo, ...] = (Tempo(),)
    signature_sharps: int | None = None
    known_key: Key | None = None
    key_signatures: tuple[KeySignature, ...] = ()
    part_programs: tuple[int | None, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.part_programs) != len(self.part_names):  # none given, or the parts are new
            object.__setattr__(self, "part_programs", (None,) * len(self.part_names))

    @classmethod
    def from_notes(
        cls,
        notes: Iterable[tuple[float, float, int]],
        *,
        title: str = "",
        meter: Meter | str = "4/4",
        pickup_quarters: float = 0.0,
        tempo_bpm: float = DEFAULT_TEMPO_BPM,
        key: Key | str | None = None,
    ) -> Self:
        """Make a score of one part.

        Parameters
        ----------
        notes : iterable of (float, float, int)
            Each note's onset and duration in quarters, and its MIDI pitch.
        title : str
        meter : Meter or str
        pickup_quarters : float
            The time of the first downbeat.
        tempo_bpm : float
            Quarter notes a minute.
        key : Key or str, optional
            Estimated from the notes if it is not given.

        Returns
        -------
        Score

        Examples
        --------
        >>> Score.from_notes([(0, 1, 62), (1, 2, 66)], title="Up", meter="3/4", key="D major")
        <Score 'Up': 2 notes, D major, 3/4>
        """
        meter = Meter.parse(meter)
        onset, duration, pitch = np.array(list(notes), dtype=float).reshape(-1, 3).T
        downbeat = pickup_quarters - meter.bar_quarters if pickup_quarters else 0.0
        return cls(
            onset,
            duration,
            pitch.astype(np.int64),
            np.zeros(len(pitch), np.int64),
            title=title,
            bar_runs=(BarRun(downbeat, meter),),
            tempos=(Tempo(0.0, tempo_bpm),),
            known_key=Key.parse(key) if key else None,
        )

    def __repr__(self) -> str:
        parts = f" in {len(self.part_names)} parts" * (len(self.part_names) > 1)
        return f"<Score {self.title!r}: {len(self):,} notes{parts}, {self.key}, {self.meter}>"

    def _repr_html_(self) -> str:
        from musiclib.notebook import score_html

        return score_html(self)

    def to_music21(self) -> Any:
        """The piece as a ``music21.stream.Score``, with its repeats written out.

        >>> Score.from_notes([(0, 1, 70)], key="F major").to_music21().pitches[0].nameWithOctave
        'B-4'
        """
        from musiclib.notebook import music21_score

        return music21_score(self)

    def to_pretty_midi(self) -> Any:
        """The piece as a ``pretty_midi.PrettyMIDI``, with an instrument for each part.

        >>> float(Score.from_notes([(0, 3, 70)], tempo_bpm=60).to_pretty_midi().get_end_time())
        3.0
        """
        from musiclib.notebook import pretty_midi_object

        return pretty_midi_object(self)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that affects the sound, picture or notation, which the title does not."""
        details = (
            self.part_names,
            self.part_programs,
            str(self.key),
            [(float(run.downbeat_quarters), str(run.meter)) for run in self.bar_runs],
            [(float(each.start_quarters), float(each.bpm)) for each in self.tempos],
            [(float(k.start_quarters), int(k.sharps), k.mode) for k in self.key_signatures],
        )
        digest = hashlib.sha256(repr(details).encode())
        for column in self.columns().values():
            digest.update(column.tobytes())
        return digest.hexdigest()[:32]

    @cached_property
    def key(self) -> Key:
        """The home key."""
        return self.known_key or estimate_key(
            self.onset_quarters, self.duration_quarters, self.pitch, self.signature_sharps
        )

    @property
    def meter(self) -> Meter:
        """The opening meter."""
        return self.bar_runs[0].meter

    @property
    def tempo_bpm(self) -> float:
        """The opening tempo, in quarter notes a minute."""
        return self.tempos[0].bpm

    @property
    def pickup_quarters(self) -> float:
        """The time of the first downbeat."""
        return self.bar_runs[0].downbeat_quarters % self.meter.bar_quarters

    @property
    def length_in_beats(self) -> float:
        """The length in the shortest of its beats, or in quarters, which bounds any grid's size."""
        return self.length_quarters / min(1, *(run.meter.beat_quarters for run in self.bar_runs))

    def bar_starts_quarters(self) -> Floats:
        """When each bar starts. A pickup bar starts before 0."""
        return self._grid([run.meter.bar_quarters for run in self.bar_runs])

    def beat_starts_quarters(self) -> Floats:
        """When each beat starts. A pickup shorter than its beat starts before 0."""
        beats = self._grid([run.meter.beat_quarters for run in self.bar_runs])
        return beats[max(0, np.searchsorted(beats, EPSILON_QUARTERS) - 1) :]

    def _grid(self, steps_quarters: list[float]) -> Floats:
        starts = [run.downbeat_quarters for run in self.bar_runs]
        ends = np.minimum([*starts[1:], np.inf], self.length_quarters) - EPSILON_QUARTERS
        return np.concatenate(list(map(np.arange, starts, ends, steps_quarters)), dtype=float)

    def seconds(self, quarters: ArrayLike) -> Floats:
        """The clock times of these times, following the tempo changes."""
        return clock_seconds(self.tempos, quarters)

    def signature_indices(self) -> Ints:
        """For each note, which of ``key_signatures`` is in force; 0 if there are none."""
        changes = [each.start_quarters for each in self.key_signatures[1:]]
        return np.searchsorted(changes, self.onset_quarters + EPSILON_QUARTERS)

    def written_signatures(self) -> tuple[KeySignature, ...]:
        """The signatures to print: the file's, or else the home key's."""
        home = KeySignature(0.0, self.key.sharps, self.key.mode)
        return tuple(
            replace(each, mode=each.mode or home.mode * (each.sharps == home.sharps))
            if abs(each.sharps) <= 7
            else replace(each, sharps=(each.sharps + 6) % 12 - 6)
            for each in self.key_signatures or (home,)
        )

    def select(self, notes: NDArray[np.bool_] | Ints) -> Self:
        """Only these notes (a mask or indices), still in the whole piece's key."""
        chosen: dict[str, Any] = {name: each[notes] for name, each in self.columns().items()}
        return replace(self, **chosen, known_key=self.key)

    def only_part(self, index: int) -> Self:
        """One of ``part_names``, still in the whole piece's key."""
        if index not in self.part:
            raise MusiclibError(f"There is no such part; this score has {len(self.part_names)}.")
        notes = self.select(self.part == index)
        return replace(
            notes,
            part=np.zeros_like(notes.part),
            part_names=(self.part_names[index],),
            part_programs=(self.part_programs[index],),
        )

    def until(self, end_quarters: float) -> Self:
        """The opening, with notes that sound past ``end_quarters`` cut short."""
        opening = self.select(self.onset_quarters < end_quarters - EPSILON_QUARTERS)
        room = end_quarters - opening.onset_quarters
        return replace(opening, duration_quarters=np.minimum(opening.duration_quarters, room))

    def first_bars(self, count: int) -> Self:
        """The first ``count`` bars, any pickup included."""
        starts = self.bar_starts_quarters()
        return self.until(starts[count]) if count < len(starts) else self

    def first_sounding_bars(self, count: int) -> Self:
        """The opening, up to ``count`` bars from that of the first note."""
        silent = np.searchsorted(self.bar_starts_quarters(), self.onset_quarters[0], "right") - 1
        return self.first_bars(int(silent) + count)

    def transposed(self, semitones: int) -> Self:
        """The piece moved up. A note pushed past MIDI's range comes back by octaves."""
        key = Key.on(self.key.tonic + semitones, self.key.mode) if semitones % 12 else self.key
        return self._moved(semitones, key)

    def in_c(self) -> Self:
        """The piece in C major, or in A minor if it is minor."""
        return self.transposed(self.key.semitones_to_c)

    def in_key(self, key: Key | str) -> Self:
        """The piece moved the shortest way to ``key``'s signature. Its mode stays."""
        key = Key.parse(key)
        semitones = (self.key.semitones_to_c - key.semitones_to_c + 6) % 12 - 6
        return self._moved(semitones, Key(key.sharps, self.key.mode))

    def _moved(self, semitones: int, key: Key) -> Self:
        pitch = self.pitch + semitones
        pitch = np.where(
            pitch < 0, pitch % 12, np.where(pitch > 127, (pitch - 116) % 12 + 116, pitch)
        )
        written = self.key_signatures or (KeySignature(0.0, self.key.sharps),)
        sharps = np.array([each.sharps for each in written])
        # A passage that would need more than seven sharps or flats is respelled.
        fifths = np.full(len(written), key.sharps - self.key.sharps)
        fifths -= 12 * np.where(abs(sharps + fifths) > 7, (sharps + fifths + 6) // 12, 0)
        spelled = self.spelling + fifths[self.signature_indices()]
        return replace(
            self,
            pitch=pitch,
            spelling=np.where(self.spelling == UNSPELLED, UNSPELLED, spelled),
            key_signatures=tuple(
                replace(each, sharps=each.sharps + move)
                for each, move in zip(self.key_signatures, fifths.tolist(), strict=False)
            ),
            known_key=key,
            signature_sharps=key.sharps,
        )

    def at_tempo(self, bpm: float) -> Self:
        """The piece at one steady tempo."""
        slowest, fastest = TEMPO_RANGE_BPM
        if not slowest <= bpm <= fastest:
            raise MusiclibError(f"The tempo must be from {slowest} to {fastest} quarters a minute.")
        return replace(self, tempos=(Tempo(0.0, bpm),))
