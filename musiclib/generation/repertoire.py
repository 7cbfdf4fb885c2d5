"""Training music, and what the models learn from it. Each part is worked out when first needed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.markov.copying import RunIndex
from musiclib.markov.counts import MAX_ORDER
from musiclib.markov.line import Line
from musiclib.markov.melodies import training_line
from musiclib.markov.predictors import PITCHES, PlainPredictor, Predictor, ViewpointPredictor
from musiclib.markov.voices import ChordBook
from musiclib.score.melody import melody
from musiclib.score.model import Score
from musiclib.score.theory import Key, Meter, Mode

_ENOUGH_OF_A_MODE = 0.2  # of the pieces


class Repertoire:
    """Pieces to learn from, for tunes of any order up to ``max_order``.

    Keep one to compose many tunes without counting again.
    """

    def __init__(self, scores: Sequence[Score], *, max_order: int = MAX_ORDER):
        self.scores = [each for each in scores if len(each)]
        if not self.scores:
            raise MusiclibError("There is no music to learn from; give at least one piece.")
        self.max_order = max_order
        self._modes = Counter(each.key.mode for each in self.scores)
        self._books: dict[Mode, ChordBook] = {}
        self._predictors: dict[tuple[str, Mode | None], Predictor] = {}

    @property
    def usual_mode(self) -> Mode:
        """The mode of most of the pieces."""
        return "minor" if self._modes["minor"] > self._modes["major"] else "major"

    @property
    def usual_meter(self) -> Meter:
        """The commonest meter."""
        return Counter(each.meter for each in self.scores).most_common(1)[0][0]

    def title(self, piece: int) -> str:
        """A name for a piece, even for one that has none."""
        return self.scores[piece].title or f"Piece {piece + 1}"

    def teaching(self, mode: Mode) -> "Repertoire":
        """These pieces, or if too few are in ``mode``, all of them bent into it."""
        return self if self._modes[mode] >= _ENOUGH_OF_A_MODE * len(self.scores) else self._bent

    @cached_property
    def _bent(self) -> "Repertoire":
        scores = [_in_parallel_key(s) if s.key.mode == self.usual_mode else s for s in self.scores]
        return Repertoire(scores, max_order=self.max_order)

    @cached_property
    def melodies(self) -> list[Score]:
        """Each piece's top line."""
        return [melody(each) for each in self.scores]

    @cached_property
    def melody_lines(self) -> list[Line]:
        """The melodies as the models learn them."""
        return [training_line(each) for each in self.melodies]

    @cached_property
    def melody_runs(self) -> RunIndex:
        """The melodies, for finding what a tune copies."""
        return RunIndex([(piece, each.pitch) for piece, each in enumerate(self.melodies)])

    @cached_property
    def voice_runs(self) -> RunIndex:
        """The melodies, the written parts, and the voices counted from the top."""
        book = self.chord_book(self.usual_mode)
        voices = []
        for piece, score in enumerate(self.scores):
            parts = [melody(score, part=each).pitch for each in np.unique(score.part).tolist()]
            ranked = book.voices(book.lines[piece].sound)
            voices += [(piece, each) for each in (self.melodies[piece].pitch, *parts, *ranked)]
        return RunIndex(voices)

    def chord_book(self, mode: Mode) -> ChordBook:
        """The pieces' chords, with those that can end a piece in ``mode``."""
        if mode not in self._books:
            self._books[mode] = ChordBook(self.scores, Key(0, mode))
        return self._books[mode]

    def lines(self, model: str, mode: Mode) -> list[Line]:
        """The columns that a model learns."""
        if model == "chords":
            return [each.without_pickup() for each in self.chord_book(mode).lines]
        return self.melody_lines

    def predictor(self, model: str, mode: Mode) -> Predictor:
        """A model, trained."""
        name = model, mode if model == "chords" else None
        if name not in self._predictors:
            self._predictors[name] = self._train(model, mode)
        return self._predictors[name]

    def _train(self, model: str, mode: Mode) -> Predictor:
        lines = self.lines(model, mode)
        if model == "viewpoints":
            return ViewpointPredictor(lines, self.max_order)
        if model == "plain":
            return PlainPredictor(lines, self.max_order, PITCHES)
        return PlainPredictor(lines, self.max_order, len(self.chord_book(mode).shapes), chords=True)


def _in_parallel_key(score: Score) -> Score:
    """A major piece made minor on the same tonic, or the reverse, by moving its 3rd and 6th."""
    key = score.key
    degree = (score.pitch - key.tonic) % 12
    if key.mode == "major":
        return replace(
            score, pitch=score.pitch - np.isin(degree, [4, 9]), known_key=Key.on(key.tonic, "minor")
        )
    return replace(
        score,
        pitch=score.pitch + np.isin(degree, [3, 8, 10]),
        known_key=Key.on(key.tonic, "major"),
    )
