"""Music in several voices as training music: each distinct chord is one symbol."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from musiclib.models.jobs import with_checkpoints
from musiclib.models.line import Line
from musiclib.score.image.chords import Voice, chord_columns
from musiclib.score.image.columns import REST
from musiclib.score.melody.rests import without_long_rests
from musiclib.score.model import Ints, Score
from musiclib.score.theory import Key

Shape = tuple[tuple[Voice, ...], tuple[Voice, ...]]  # a column's struck and held notes

_SILENT = -1000


class ChordBook:
    """Every chord of the training music in C, numbered, and the pieces as lines of those numbers.

    ``pitch`` and ``is_struck`` are (chords, voices), with voices counted from the top. They are
    stored voice by voice, which makes a sum over each chord's voices quick.
    """

    def __init__(self, scores: Iterable[Score], key: Key):
        numbers: dict[Shape, int] = {}
        self.lines = []
        for score in (without_long_rests(each.in_c()) for each in with_checkpoints(scores)):
            columns = chord_columns(score)
            symbols = [
                numbers.setdefault(each[1:], len(numbers)) if each.struck or each.held else REST
                for each in columns
            ]
            lengths = np.array([each.duration_quarters for each in columns])
            self.lines.append(Line.of(score, np.array(symbols), lengths))
        played = np.concatenate([each.note_symbols for each in self.lines])
        usual = list(numbers)[np.bincount(played).argmax()]
        numbers.setdefault(_as_tonic_chord(usual, key), len(numbers))
        self.shapes = list(numbers)

        width = max(len(struck) + len(held) for struck, held in self.shapes)
        self.pitch = np.full((len(self.shapes), width), _SILENT, np.int16, order="F")
        self.is_struck = np.zeros_like(self.pitch, bool)
        self._voice = np.zeros_like(self.pitch, np.intp)  # tells unisons apart; 0 is silence
        voices: dict[Voice, int] = {}
        for number, (struck, held) in enumerate(with_checkpoints(self.shapes)):
            for rank, voice in enumerate(sorted(struck + held, reverse=True)):
                self.pitch[number, rank], self.is_struck[number, rank] = voice[0], voice in struck
                self._voice[number, rank] = voices.setdefault(voice, len(voices) + 1)
        self._voice_kinds = len(voices) + 1
        self.is_held = (self.pitch != _SILENT) & ~self.is_struck
        self.voice_count = (self.pitch != _SILENT).sum(axis=1)
        self.bass = self.pitch[np.arange(len(self.pitch)), self.voice_count - 1]
        classes = np.bitwise_or.reduce((self.pitch != _SILENT) << (self.pitch % 12), axis=1)
        self.harmony = np.unique(12 * classes.astype(int) + self.bass % 12, return_inverse=True)[1]
        triad = sum(1 << each for each in _tonic_triad(key))
        self.is_closing = (
            (classes & ~triad == 0)
            & (self.bass % 12 == key.tonic)
            & (self.pitch[:, 0] % 12 == key.tonic)
            & (self.is_struck.sum(axis=1) >= len(usual[0] + usual[1]))
            & ~self.is_held.any(axis=1)
        )

    def can_follow(self, last: int) -> NDArray[np.bool_]:
        """Which chords hold only notes that sound in ``last``, and start or end at least one."""
        if last == REST:
            return ~self.is_held.any(axis=1)
        is_sounding = np.zeros(self._voice_kinds, bool)
        is_sounding[self._voice[last]] = True
        changes = self.is_struck.any(axis=1) | (self.voice_count < self.voice_count[last])
        return changes & ~(self.is_held & ~is_sounding[self._voice]).any(axis=1)

    def voices(self, symbols: Ints) -> list[Ints]:
        """The pitches that each voice strikes in these columns."""
        symbols = symbols[symbols != REST]
        pitch, is_struck = self.pitch[symbols].T, self.is_struck[symbols].T
        return [row[struck].astype(np.int64) for row, struck in zip(pitch, is_struck, strict=True)]


def _tonic_triad(key: Key) -> list[int]:
    return [(key.tonic + step) % 12 for step in (0, 3 if key.mode == "minor" else 4, 7)]


def _as_tonic_chord(shape: Shape, key: Key) -> Shape:
    """Each voice moved to the tonic triad, so that a tune can end even if no piece did."""
    pitches = sorted(pitch for pitch, _ in shape[0] + shape[1])

    def nearest(pitch: int, classes: list[int], among: range) -> int:
        return min((each for each in among if each % 12 in classes), key=lambda p: abs(p - pitch))

    bass, top = (nearest(pitches[at], [key.tonic], range(128)) for at in (0, -1))
    moved = [nearest(each, _tonic_triad(key), range(bass, top + 1)) for each in pitches[1:-1]]
    moved = sorted([bass, *moved, top][-len(pitches) :])
    return tuple((pitch, moved[:at].count(pitch)) for at, pitch in enumerate(moved)), ()
