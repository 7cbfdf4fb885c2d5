"""Turning slices back into notes."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.harmony.names import chord, parse_chord
from musiclib.harmony.slices import (
    beat_edges_quarters,
    beat_slices,
    beat_spans,
    pitch_classes,
)
from musiclib.score.model import Ints, Score
from musiclib.score.theory import MIDDLE_C

_MOST_NOTE_BEATS = 500_000


def chord_score(slices: Iterable[int | str], *, quarters: float = 2.0) -> Score:
    """Voice chords one after another, each in close position near middle C over its root.

    Parameters
    ----------
    slices : iterable of int or str
        Slices or chord names.
    quarters : float
        The length of each chord.

    Returns
    -------
    Score

    Examples
    --------
    >>> chord_score(["C"]).pitch.tolist()
    [48, 60, 64, 67]
    """
    notes = []
    for index, slice_ in enumerate(map(parse_chord, slices)):
        pitches = [_nearest_pitch(each, MIDDLE_C + 3) for each in pitch_classes(slice_)]
        bass = _nearest_pitch(chord(slice_).root, MIDDLE_C - 12)
        notes += [(index * quarters, quarters, pitch) for pitch in [bass, *pitches]]
    return Score.from_notes(notes)


def revoiced(score: Score, slices: Ints) -> Score:
    """Move each beat's notes the shortest way onto a new slice for that beat.

    The rhythm, tempos and dynamics stay. A held note is struck again only where it has to move. A
    pitch class that no note moves to is added for the whole beat, just under the top note.

    Parameters
    ----------
    score : Score
    slices : ndarray of int, shape (beats,)
        Silent exactly where the score is.

    Returns
    -------
    Score
    """
    edges = beat_edges_quarters(score)
    first, last = beat_spans(score)
    lengths = last - first + 1
    if lengths.sum() > max(_MOST_NOTE_BEATS, 4 * len(score)):
        raise MusiclibError("This piece holds too many notes for too long to be voiced again.")
    note = np.repeat(np.arange(len(score)), lengths)  # one entry for each beat of each note
    beat = np.arange(len(note)) - (lengths.cumsum() - lengths - first)[note]

    pairs, pair_of_beat = np.unique([beat_slices(score), slices], axis=1, return_inverse=True)
    leadings = [_voice_leading(before, after) for before, after in pairs.T.tolist()]
    moves = np.array([move for move, _ in leadings]).reshape(-1, 12)
    pitch = score.pitch[note] + moves[pair_of_beat[beat], score.pitch[note] % 12]
    onset = np.where(beat == first[note], score.onset_quarters[note], edges[beat])
    end = np.where(beat == last[note], score.end_quarters[note], edges[beat + 1])
    struck = (beat == first[note]) | (pitch != np.roll(pitch, 1))
    source = note[struck]
    moved = [onset[struck], end[np.roll(struck, -1)], pitch[struck], score.part[source], source]

    # An added note goes to the last part, and is as loud as its beat's top note.
    top = np.zeros(len(slices), np.int64)
    by_pitch = np.lexsort((pitch, beat))
    top[beat[by_pitch]] = by_pitch
    last_part = score.part.max(initial=0)
    added = [
        (start, stop, _nearest_pitch(each, pitch[entry] - 6), last_part, note[entry])
        for start, stop, entry, pair in zip(edges[:-1], edges[1:], top, pair_of_beat, strict=True)
        for each in leadings[pair][1]
    ]
    table = np.vstack([np.transpose(moved), np.reshape(added, (-1, 5))])
    table[:, 2] += 12 * (table[:, 2] < 0) - 12 * (table[:, 2] > 127)
    distinct = np.unique(table[:, :4], axis=0, return_index=True)[1]
    onset, end, pitch, part, source = table[distinct].T
    source = source.astype(np.int64)
    columns: dict[str, Any] = {name: column[source] for name, column in score.columns().items()}
    columns.update(onset_quarters=onset, duration_quarters=end - onset, pitch=pitch, part=part)
    columns["sung"] &= distinct < struck.sum()
    return replace(score, **columns, known_key=score.key)


def _voice_leading(before: int, after: int) -> tuple[list[int], list[int]]:
    """Semitones for each pitch class to move, and the new pitch classes that none moves to.

    Common tones stay. The others pair off with the new pitch classes, nearest first, and any that
    are left over join the nearest note of the new slice.
    """
    moves = [0] * 12
    leaving, arriving = pitch_classes(before & ~after), pitch_classes(after & ~before)
    for old, new in sorted(product(leaving, arriving), key=lambda pair: abs(_step(*pair))):
        if old in leaving and new in arriving:
            moves[old] = _step(old, new)
            leaving.remove(old)
            arriving.remove(new)
    for old in leaving:
        moves[old] = min((_step(old, new) for new in pitch_classes(after)), key=abs)
    return moves, arriving


def _step(pitch: int, pitch_class: int) -> int:
    return (pitch_class - pitch + 6) % 12 - 6


def _nearest_pitch(pitch_class: int, pitch: int) -> int:
    return pitch + _step(pitch, pitch_class)
