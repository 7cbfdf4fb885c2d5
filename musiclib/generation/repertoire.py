"""Training music, and what the models learn from it. Each part is worked out when first needed."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.generation.copying import RunIndex
from musiclib.generation.planning.templates import Template
from musiclib.generation.sampling.pitch import PitchChain
from musiclib.generation.sampling.rhythm import LengthChain
from musiclib.models.line import Line
from musiclib.models.protocol import MelodyModel, model_class
from musiclib.models.registry import model_info
from musiclib.models.style import Style
from musiclib.progress import with_checkpoints
from musiclib.score.model import Ints, Score
from musiclib.score.theory import Key, Meter, Mode

UNAIDED_MODEL = "plain"  # the article's, which composes without a plan

_ENOUGH_OF_A_MODE = 0.2  # of the pieces


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A model, the lines that it learned, their alphabets, and their mean length in ticks."""

    model: MelodyModel
    lines: list[Line]
    symbols: Ints
    rhythms: Ints
    mean_length: float


class Repertoire(Style):
    """A ``Style`` to compose in. Keep one to compose many tunes without counting again.

    Threads may share it, and a job that is stopped leaves it usable.

    Examples
    --------
    >>> from musiclib import builtin_set
    >>> str(Repertoire(builtin_set("jigs")).usual_meter)
    '6/8'
    """

    @property
    def _modes(self) -> Counter[Mode]:
        modes = (each.key.mode for each in with_checkpoints(self.scores))
        return self._memo.get("modes", lambda: Counter(modes))

    @property
    def usual_mode(self) -> Mode:
        """The mode of most of the pieces."""
        return "minor" if self._modes["minor"] > self._modes["major"] else "major"

    @property
    def usual_meter(self) -> Meter:
        """The commonest meter."""
        return Counter(each.meter for each in self.scores).most_common(1)[0][0]

    def check_order(self, order: int) -> None:
        """Refuse an order that is higher than the counts go."""
        if order > self.max_order:
            raise MusiclibError(
                f"This repertoire counts up to order {self.max_order}; ask for no more than "
                "that, or give it a higher max_order."
            )

    def title(self, piece: int) -> str:
        """A name for a piece, even for one that has none."""
        return self.scores[piece].title or f"Piece {piece + 1}"

    def for_mode(self, mode: Mode) -> "Repertoire":
        """These pieces, or if too few are in ``mode``, the others moved to their parallel mode."""
        if self._modes[mode] >= _ENOUGH_OF_A_MODE * len(self.scores):
            return self
        scores = (
            each if each.key.mode == mode else _in_parallel_mode(each)
            for each in with_checkpoints(self.scores)
        )
        return self._memo.get(
            ("parallel", mode), lambda: Repertoire(scores, max_order=self.max_order, part=self.part)
        )

    @property
    def melody_runs(self) -> RunIndex:
        """The melodies, for finding what a tune copies."""
        voices = enumerate(each.pitch for each in self.melodies)
        return self._memo.get("melody runs", lambda: RunIndex(list(voices)))

    @property
    def templates(self) -> list[Template]:
        """The melodies as shapes for new tunes."""

        def work() -> list[Template]:
            pieces = enumerate(zip(self.melodies, self.lines, strict=True))
            return [Template.of(number, *each) for number, each in with_checkpoints(pieces)]

        return self._memo.get("templates", work)

    @property
    def pitch_chain(self) -> PitchChain:
        """Which pitches follow which."""
        return self._memo.get("pitch chain", lambda: PitchChain(self.lines))

    def length_chain(self, bar: int, beat: int) -> LengthChain:
        """Which lengths start where, in a meter whose bar and beat last so many ticks."""
        return self._memo.get(
            ("length chain", bar, beat), lambda: LengthChain(self.lines, bar, beat)
        )

    def fitted(self, model: str) -> FittedModel:
        """A model from the registry, fitted to the melodies. One fit serves both modes."""
        return self._memo.get(("model", model), lambda: self._fit(model))

    def _fit(self, model: str) -> FittedModel:
        lines, info = self.lines, model_info(model)
        if model == UNAIDED_MODEL:  # Its tunes start on a downbeat.
            lines = [each.without_pickup() for each in lines]
            fitted = model_class(info).fit(lines, max_order=self.max_order)
        else:
            fitted = self.model(info.melody_model or model, "both")
        return FittedModel(
            fitted,
            lines,
            np.unique(np.concatenate([each.note_symbols for each in lines])),
            np.unique(np.concatenate([each.rhythm for each in lines])),
            max(float(np.concatenate([each.length for each in lines]).mean()), 1),
        )


def _in_parallel_mode(score: Score) -> Score:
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
