"""A piece's keys and chords, spelled and named."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.harmony.analysis.decoding import decode
from musiclib.harmony.analysis.features import BeatFeatures
from musiclib.harmony.analysis.network import logits_by_window, shipped_weights
from musiclib.harmony.names import MODES
from musiclib.harmony.numerals import QUALITIES, TonalChord, chord_in_key
from musiclib.harmony.slices import SILENCE, beat_edges_quarters, beat_slices
from musiclib.score.io.read import read_score
from musiclib.score.model import EPSILON_QUARTERS, Ints, Score
from musiclib.score.notes import UNSPELLED
from musiclib.score.theory import Key

_MEAN_FIFTHS_ABOVE_SIGNATURE = 2  # the middle of the white keys is D
_SHARPEST_KEY = 8  # no signature has G♯ major, but C♯ minor goes there, and not to A♭


@dataclass(frozen=True, slots=True)
class Beat:
    """One beat of an analysis.

    Attributes
    ----------
    onset_quarters : float
    bar : int
        As in print: a pickup is bar 0. Repeats are counted as they are played.
    key : Key
        The local key.
    chord : TonalChord or None
        The chord at the start of the beat, or None in silence.
    """

    onset_quarters: float
    bar: int
    key: Key
    chord: TonalChord | None

    def as_dict(self) -> dict[str, Any]:
        """The beat as ``musiclib harmony analyse --json`` writes it."""
        chord = self.chord
        return {
            "onset": self.onset_quarters,
            "key": str(self.key),
            "root": chord and chord.root,
            "chord": chord and chord.name,
            "numeral": chord and chord.numeral,
            "bass": chord and chord.bass,
            "symbol": chord and chord.symbol,
            "bar": self.bar,
        }


@dataclass(frozen=True, repr=False)
class HarmonicAnalysis:
    """The key and chord of every beat. Printed, it has a line for each bar.

    Attributes
    ----------
    beats : tuple of Beat
        One for each of ``beat_slices(score)``.
    """

    beats: tuple[Beat, ...]

    def __repr__(self) -> str:
        keys = len({beat.key for beat in self.beats})
        return f"<HarmonicAnalysis: {len(self.beats):,} beats in {keys} key{'s' * (keys != 1)}>"

    def __str__(self) -> str:
        lines, key = [], None
        for bar, beats in groupby(self.beats, lambda beat: beat.bar):
            cells, chord = [], None
            for beat in beats:
                if beat.key != key:
                    cells.append(f"{beat.key}:")
                if beat.chord and beat.chord != chord:
                    cells.append(f"{beat.chord.numeral} [{beat.chord.symbol}]")
                key, chord = beat.key, beat.chord or chord
            lines.append(f"{bar:>4}  {'  '.join(cells) or 'rest'}")
        return "\n".join(lines)

    def key_spans(self) -> list[tuple[int, int, Key]]:
        """Group the beats by key.

        Returns
        -------
        list of (int, int, Key)
            For each passage in one key: its first beat, the beat after its last, and the key.
        """
        spans, start = [], 0
        for key, beats in groupby(self.beats, lambda beat: beat.key):
            spans.append((start, start := start + len(list(beats)), key))
        return spans

    def changes(self) -> list[Beat]:
        """List the beats at which a new chord, inversion or key first sounds.

        Returns
        -------
        list of Beat
            None of them is silent.
        """
        sounding = (beat for beat in self.beats if beat.chord)
        return [next(run) for _, run in groupby(sounding, lambda beat: (beat.key, beat.chord))]

    def as_dict(self) -> dict[str, Any]:
        """The analysis as ``musiclib harmony analyse --json`` writes it."""
        return {"beats": [beat.as_dict() for beat in self.beats]}


def analyse_harmony(score: Score | StrPath) -> HarmonicAnalysis:
    """Find the local key, the chord without its passing notes, and its Roman numeral, by beat.

    Parameters
    ----------
    score : Score or path
        It needs no spelling or key signature, so MIDI will do. A lone tune gets the chords that
        it implies, in root position.

    Returns
    -------
    HarmonicAnalysis

    Examples
    --------
    >>> chords = [(54, 57, 61), (50, 59, 66), (49, 59, 65, 68), (54, 57, 66)]
    >>> notes = [(2 * i, 2, pitch) for i, chord in enumerate(chords) for pitch in chord]
    >>> print(analyse_harmony(Score.from_notes(notes)))
       1  F# minor:  i [F#m]  iv6 [Bm/D]
       2  V7 [C#7]  i [F#m]
    """
    score = read_score(score)
    if not len(score):
        raise MusiclibError("There are no notes to analyse.")
    classes = decode(logits_by_window(BeatFeatures(score), shipped_weights()), score)
    if _is_lone_tune(score):
        classes[:, 3] = classes[:, 1]
    edges = beat_edges_quarters(score)
    bar_starts = score.bar_starts_quarters()
    bars = np.searchsorted(bar_starts, edges[:-1] + EPSILON_QUARTERS) - (bar_starts[0] < 0)
    keys = list(_spelled_keys(score, classes[:, 0]))
    chords = _named_chords(classes, keys, beat_slices(score))
    return HarmonicAnalysis(tuple(map(Beat, edges[:-1].tolist(), bars.tolist(), keys, chords)))


def _is_lone_tune(score: Score) -> bool:
    """Whether there is no bass: few notes are still held halfway through the next."""
    halfway = score.onset_quarters + score.duration_quarters / 2
    return bool(np.sum(score.end_quarters[:-1] > halfway[1:]) <= len(score) / 10)


def _spelled_keys(score: Score, classes: Ints) -> Iterator[Key]:
    """Each beat's key. F♯ or G♭ is settled by the passage's notes, or else by its signature."""
    starts = np.flatnonzero(np.diff(classes, prepend=-1))
    times = beat_edges_quarters(score)[starts]
    notes = np.searchsorted(score.onset_quarters, times[1:] - EPSILON_QUARTERS)
    signatures = score.written_signatures()
    changes = [each.start_quarters for each in signatures[1:]]
    lengths = np.diff(starts, append=len(classes)).tolist()
    spellings = np.split(score.spelling, notes)
    for start, length, time, spelling in zip(starts, lengths, times, spellings, strict=True):
        near = signatures[np.searchsorted(changes, time + EPSILON_QUARTERS)].sharps
        if len(spelled := spelling[spelling != UNSPELLED]):
            near = round(spelled.mean()) - _MEAN_FIFTHS_ABOVE_SIGNATURE
        is_minor, tonic = divmod(int(classes[start]), 12)
        key = Key.on(tonic, MODES[is_minor], near_sharps=near)
        if key.sharps + 12 == _SHARPEST_KEY and near >= _SHARPEST_KEY - 4:
            key = Key(_SHARPEST_KEY, key.mode)
        yield from [key] * length


def _named_chords(classes: Ints, keys: list[Key], slices: Ints) -> list[TonalChord | None]:
    """Each beat's chord, named from the end back, since a numeral depends on what follows."""
    names = list(QUALITIES)
    chords: list[TonalChord | None] = [None] * len(keys)
    latest = following = None
    rows = classes.tolist()
    for beat in np.flatnonzero(slices != SILENCE)[::-1].tolist():
        _, root, quality, bass = rows[beat]
        if latest and latest[0] != root:
            following = latest
        latest = root, names[quality]
        inversion = [(root + 7 * each) % 12 for each in QUALITIES[latest[1]].fifths].index(bass)
        chords[beat] = chord_in_key(*latest, keys[beat], inversion=inversion, following=following)
    return chords
