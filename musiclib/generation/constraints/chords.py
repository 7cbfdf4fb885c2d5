"""The rules that keep the voices of a new piece connected, in its mode and original."""

from dataclasses import replace

import numpy as np

from musiclib.generation.chord_book import ChordBook
from musiclib.generation.constraints.steering import cadence_messages, mode_weights
from musiclib.generation.copying import CopyLimit, RunIndex
from musiclib.models.line import Line
from musiclib.score.image.chords import ChordColumn, chord_notes
from musiclib.score.image.columns import REST
from musiclib.score.model import EPSILON_QUARTERS, Floats, Ints, Score
from musiclib.score.theory import Key, pitch_name

CHOIR = ("Soprano", "Alto", "Tenor", "Bass")

_AWAY_FROM_HOME = 0.02  # the weight of a first chord that is not the tonic
_EASY_MOVE_SEMITONES = 4  # a voice that moves further than this makes a chord less likely


class ChordRules:
    """The ``Rules`` for chords, which sound ``shift`` above the book's."""

    def __init__(self, book: ChordBook, runs: RunIndex, key: Key, max_copy: int | None):
        self._book = book
        self._copy_limit = CopyLimit(runs, max_copy) if max_copy else None
        self.shift = (6 - key.semitones_to_c) % 12 - 6
        moves = [book.harmony[each.note_symbols] for each in book.lines]
        harmonies = int(book.harmony.max()) + 1
        in_mode = [each.key.mode == key.mode for each in book.lines]
        is_home = np.bincount(book.harmony, book.is_closing) > 0
        self._first = np.where(is_home, 1, _AWAY_FROM_HOME)[book.harmony]
        self._later = mode_weights(moves, in_mode, harmonies)[book.harmony]
        messages = cadence_messages(moves, is_home)
        self.backward_messages = [
            book.is_closing.astype(float),
            *(each[book.harmony] for each in messages[1:]),
        ]

    def allowed(self, draft: Line) -> Floats:
        """Less for a chord that makes voices leap, and 0 for one that cannot follow or copies."""
        book = self._book
        last = int(draft.symbol[-2]) if len(draft) > 1 else REST
        allowed = self._weights_after(last) * (self._later if len(draft) > 1 else self._first)
        if self._copy_limit:
            for rank, so_far in enumerate(book.voices(draft.symbol[:-1])):
                forbidden = self._copy_limit.forbidden(so_far).take(
                    book.pitch[:, rank], mode="clip"
                )
                allowed[book.is_struck[:, rank] & forbidden] = 0
        return allowed

    def _weights_after(self, last: int) -> Floats:
        """The part of ``allowed`` that depends only on the last chord."""
        book = self._book
        allowed = book.can_follow(last)
        if last == REST:
            return allowed.astype(float)
        if self._copy_limit:
            # Voices are counted from the top, so they must not cross if each is to stay one line.
            crosses = (book.is_held & (book.pitch != book.pitch[last])).any(axis=1)
            allowed &= ~crosses | (book.voice_count != book.voice_count[last])
        moves = np.minimum(np.abs(book.pitch - book.pitch[last]), 12)
        strain = np.maximum(moves - _EASY_MOVE_SEMITONES, 0).sum(axis=1)
        return allowed * np.exp(-strain / 6)

    def nearness(self, draft: Line) -> Floats:
        """Even, as ``allowed`` already favours near chords."""
        return np.ones(len(self._book.shapes))

    def name(self, symbol: int) -> str:
        """The chord's notes from the bottom, with held ones in brackets."""
        struck, held = self._book.shapes[symbol]
        return " ".join(
            ("{}" if voice in struck else "({})").format(pitch_name(voice[0] + self.shift))
            for voice in sorted(struck + held)
        )

    def score(self, symbols: Ints, duration_quarters: Floats) -> Score:
        """The notes of these events, in a choir's parts if they have four voices."""
        shapes = [*self._book.shapes, ((), ())]
        columns = zip(duration_quarters.tolist(), symbols.tolist(), strict=True)
        notes = chord_notes(ChordColumn(length, *shapes[symbol]) for length, symbol in columns)
        score = replace(Score.from_notes(notes, key=Key()), part_names=("Piano",))
        four_part = self._book.voice_count[symbols[symbols != REST]].max() == len(CHOIR)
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
