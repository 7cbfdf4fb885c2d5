"""Music in several voices as training music, and the rules that keep a new piece connected."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from musiclib.markov.copying import RunIndex
from musiclib.markov.line import Line
from musiclib.markov.steering import cadence_pulls, mode_pull
from musiclib.score.image.chords import ChordColumn, Voice, chord_columns, chord_notes
from musiclib.score.image.columns import REST
from musiclib.score.model import EPSILON_QUARTERS, Floats, Ints, Score
from musiclib.score.theory import Key, pitch_name

Shape = tuple[tuple[Voice, ...], tuple[Voice, ...]]  # a column's struck and held notes

CHOIR = ("Soprano", "Alto", "Tenor", "Bass")

_SILENT = -1000
_AWAY_FROM_HOME = 0.02  # the weight of a first chord that is not the tonic
_EASY_MOVE_SEMITONES = 4  # a voice that moves further than this makes a chord less likely


class ChordBook:
    """Every chord of the training music in C, numbered, and the pieces as lines of those numbers.

    ``pitch`` and ``is_struck`` are (chords, voices), with voices counted from the top.
    """

    def __init__(self, scores: Sequence[Score], key: Key):
        numbers: dict[Shape, int] = {}
        self.lines = []
        for score in (each.in_c() for each in scores):
            columns = chord_columns(score)
            sounds = [
                numbers.setdefault(each[1:], len(numbers)) if each.struck or each.held else REST
                for each in columns
            ]
            lengths = np.array([each.duration_quarters for each in columns])
            self.lines.append(Line.of(score, np.array(sounds), lengths))
        heard = np.concatenate([each.sound[each.sound != REST] for each in self.lines])
        usual = list(numbers)[np.bincount(heard).argmax()]
        numbers.setdefault(_as_tonic_chord(usual, key), len(numbers))
        self.shapes = list(numbers)

        width = max(len(struck) + len(held) for struck, held in self.shapes)
        self.pitch = np.full((len(self.shapes), width), _SILENT, np.int16)
        self.is_struck = np.zeros(self.pitch.shape, bool)
        for number, (struck, held) in enumerate(self.shapes):
            for rank, voice in enumerate(sorted(struck + held, reverse=True)):
                self.pitch[number, rank], self.is_struck[number, rank] = voice[0], voice in struck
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

    def voices(self, sounds: Ints) -> list[Ints]:
        """The pitches that each voice strikes in these columns."""
        sounds = sounds[sounds != REST]
        pitch, is_struck = self.pitch[sounds].T, self.is_struck[sounds].T
        return [row[struck].astype(np.int64) for row, struck in zip(pitch, is_struck, strict=True)]


def _tonic_triad(key: Key) -> list[int]:
    return [(key.tonic + step) % 12 for step in (0, 3 if key.mode == "minor" else 4, 7)]


def _as_tonic_chord(shape: Shape, key: Key) -> Shape:
    """Each voice moved to the tonic triad, so that a piece can end even if none heard did so."""
    pitches = sorted(pitch for pitch, _ in shape[0] + shape[1])

    def nearest(pitch: int, classes: list[int], among: range) -> int:
        return min((each for each in among if each % 12 in classes), key=lambda p: abs(p - pitch))

    bass, top = (nearest(pitches[at], [key.tonic], range(128)) for at in (0, -1))
    moved = [nearest(each, _tonic_triad(key), range(bass, top + 1)) for each in pitches[1:-1]]
    moved = sorted([bass, *moved, top][-len(pitches) :])
    return tuple((pitch, moved[:at].count(pitch)) for at, pitch in enumerate(moved)), ()


class ChordRules:
    """Which chords may come next. They sound ``shift`` above the book's."""

    def __init__(self, book: ChordBook, runs: RunIndex, key: Key, max_copy: int | None):
        self._book, self._runs, self._max_copy = book, runs, max_copy
        self.shift = (6 - key.semitones_to_c) % 12 - 6
        moves = [book.harmony[each.sound[each.sound != REST]] for each in book.lines]
        harmonies = int(book.harmony.max()) + 1
        in_mode = [each.key.mode == key.mode for each in book.lines]
        is_home = np.bincount(book.harmony, book.is_closing) > 0
        self._first = np.where(is_home, 1, _AWAY_FROM_HOME)[book.harmony]
        self._later = mode_pull(moves, in_mode, harmonies)[book.harmony]
        pulls = cadence_pulls(moves, is_home)
        self.pulls = [book.is_closing.astype(float), *(each[book.harmony] for each in pulls[1:])]

    def allowed(self, draft: Line) -> Floats:
        """Less for a chord that makes voices leap, and 0 for one that cannot follow or copies."""
        book = self._book
        last = draft.sound[-2] if len(draft) > 1 else REST
        allowed = self._can_follow(last)
        if self._max_copy:
            for rank, so_far in enumerate(book.voices(draft.sound[:-1])):
                forbidden = self._runs.forbidden_pitches(so_far, self._max_copy)
                allowed &= ~(book.is_struck[:, rank] & np.isin(book.pitch[:, rank], forbidden))
        if last == REST:
            return allowed * (self._later if len(draft) > 1 else self._first)
        if self._max_copy:
            # Voices are counted from the top, so they must not cross if each is to stay one line.
            crosses = (book.is_held & (book.pitch != book.pitch[last])).any(axis=1)
            allowed &= ~crosses | (book.voice_count != book.voice_count[last])
        moves = np.minimum(np.abs(book.pitch - book.pitch[last]), 12)
        strain = np.maximum(moves - _EASY_MOVE_SEMITONES, 0).sum(axis=1)
        return allowed * self._later * np.exp(-strain / 6)

    def _can_follow(self, last: int) -> NDArray[np.bool_]:
        """A chord holds only notes that are sounding, and starts or ends at least one."""
        book = self._book
        if last == REST:
            return ~book.is_held.any(axis=1)
        sounding = set(book.shapes[last][0] + book.shapes[last][1])
        holds = book.is_held.any(axis=1)
        allowed = ~(book.is_held & ~np.isin(book.pitch, book.pitch[last])).any(axis=1)
        for number in np.flatnonzero(allowed & holds).tolist():
            struck, held = book.shapes[number]
            allowed[number] = sounding.issuperset(held) and bool(
                struck or len(held) < len(sounding)
            )
        return allowed

    def nearness(self, draft: Line) -> Floats:
        """Even, as ``allowed`` already favours near chords."""
        return np.ones(len(self._book.shapes))

    def name(self, sound: int) -> str:
        """The chord's notes from the bottom, with held ones in brackets."""
        struck, held = self._book.shapes[sound]
        return " ".join(
            ("{}" if voice in struck else "({})").format(pitch_name(voice[0] + self.shift))
            for voice in sorted(struck + held)
        )

    def score(self, sounds: Ints, duration_quarters: Floats) -> Score:
        """The notes of these columns, in a choir's parts if they have four voices."""
        shapes = [*self._book.shapes, ((), ())]
        columns = zip(duration_quarters.tolist(), sounds.tolist(), strict=True)
        notes = chord_notes(ChordColumn(length, *shapes[sound]) for length, sound in columns)
        score = replace(Score.from_notes(notes, key=Key()), part_names=("Piano",))
        four_part = self._book.voice_count[sounds[sounds != REST]].max() == len(CHOIR)
        return (_in_parts(score) if four_part else score).transposed(self.shift)


def _in_parts(score: Score) -> Score:
    """Each note, from the top down, given to the highest part that is free."""
    part = np.zeros(len(score), np.int64)
    free_at = np.zeros(len(CHOIR))
    ends = score.end_quarters
    for note in np.lexsort((-score.pitch, score.onset_quarters.round(6))):
        part[note] = np.argmax(free_at < score.onset_quarters[note] + EPSILON_QUARTERS)
        free_at[part[note]] = ends[note]
    return replace(score, part=part, part_names=CHOIR)
