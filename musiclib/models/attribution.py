"""Whose is this? Ranking styles by how well each predicts a piece."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.models.information import pitch_surprise
from musiclib.models.line import COMMON_RHYTHMS, PITCHES, Line, line_in_c
from musiclib.models.style import Style, as_style
from musiclib.progress import with_checkpoints
from musiclib.score.io.pieces import Music
from musiclib.score.io.read import read_score
from musiclib.score.melody import melody
from musiclib.score.model import Score

# Chosen on Essen songs and fiddle tunes that no benchmark of this reports on.
_MODEL, _ORDER = "viewpoints", 4
_MOST_EVENTS = 1000


@dataclass(frozen=True)
class StyleMatch:
    """A style's ``name``, and the mean information content of a note in it, in bits."""

    name: str
    pitch_bits: float
    rhythm_bits: float

    @property
    def bits(self) -> float:
        """Pitch and rhythm together."""
        return self.pitch_bits + self.rhythm_bits


def rank_styles(
    piece: Score | StrPath, styles: Mapping[str, Style | Music], *, part: int | None = None
) -> list[StyleMatch]:
    """Rank styles from the one in which a piece's melody is least surprising.

    Each predicts the first thousand notes and rests from long-term memory alone, among the same
    candidates, in the piece's home key. The first is only the nearest of those given.

    Parameters
    ----------
    piece : Score or path
    styles : mapping of str to Style, Score, path, or iterable of them
    part : int, optional
        Measure this part's top line, counted from 0, and not the melody.

    Returns
    -------
    list of StyleMatch

    Examples
    --------
    >>> from musiclib import builtin_set
    >>> jig, *jigs = builtin_set("jigs")
    >>> styles = {"German": builtin_set("nursery"), "Irish": jigs}
    >>> [each.name for each in rank_styles(jig, styles)]
    ['Irish', 'German']
    """
    if not len(score := read_score(piece)):
        raise MusiclibError("There are no notes to measure.")
    line = line_in_c(Line.of_melody(melody(score, part=part)))[:_MOST_EVENTS]
    notes = line.note_symbols
    pitches = np.arange(max(notes.min() - 7, 0), min(notes.max() + 8, PITCHES))
    rhythms = np.union1d(COMMON_RHYTHMS, line.rhythm)
    matches = []
    for name, music in with_checkpoints(styles.items()):
        model = as_style(music).model(_MODEL, "long")
        pitch = pitch_surprise(model, line, order=_ORDER, alphabet=pitches)
        predicted = model.predict_rhythms(line, order=_ORDER, alphabet=rhythms)
        rhythm = -np.log2(predicted[np.arange(len(line)), rhythms.searchsorted(line.rhythm)])
        matches.append(StyleMatch(name, float(pitch.bits.mean()), float(rhythm.sum() / len(notes))))
    return sorted(matches, key=lambda each: each.bits)
