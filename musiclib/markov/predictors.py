"""The models as a composer asks them: how long is the next column, and then what sounds in it?

Each question comes with a ``draft``: the tune so far and one more column, whose sound is not yet
chosen. When its length is asked for, that is not chosen either.
"""

from collections.abc import Sequence

import numpy as np

from musiclib.markov.clues import rhythm_symbols
from musiclib.markov.counts import Followers, add_up, blend, odds_of
from musiclib.markov.line import LONGEST_TICKS, Line
from musiclib.markov.mixer import shipped_mixer
from musiclib.markov.panel import PITCH_PANEL, RHYTHM_PANEL, Evidence, Opinions, Panel
from musiclib.markov.plain import PlainModel
from musiclib.score.image.columns import REST
from musiclib.score.model import Floats, Ints

PITCHES = 128

_LENGTHS = LONGEST_TICKS + 1
_OTHER_LENGTH = 1e-3  # the part of its odds that a sound keeps at a length not heard with it
_CHORD_ESCAPE_TO_NOTHING = 0.01  # a chord drawn with no context breaks every voice's line


def column_symbols(line: Line) -> Ints:
    """One number for each column's sound and length."""
    return (line.sound - REST) * _LENGTHS + line.length


class PlainPredictor:
    """PPM with method C on whole columns, which hold one of ``sounds`` sounds or a rest.

    With ``chords``, a context also says whether the column starts on a beat.
    """

    def __init__(self, lines: Sequence[Line], order: int, sounds: int, *, chords: bool = False):
        self._sounds, self._chords = sounds, chords
        self._model = PlainModel(
            [column_symbols(each) for each in lines],
            order,
            given=[self.given(each) for each in lines],
        )

    def given(self, line: Line) -> Ints:
        """What each column's context holds at every order."""
        return self._chords * (line.position % line.beat_length == 0).astype(np.int64)

    def followers(self, draft: Line, order: int) -> Followers:
        """What followed the last column's contexts."""
        given = int(self.given(draft[-1:])[0])
        return self._model.next_followers(column_symbols(draft)[:-1], order, given=given)

    def escapes(self, order: int) -> Floats:
        """The escape weight of each order, shaped for ``blend``."""
        escapes = np.ones((order + 1, 1, 1))
        escapes[1:2] = _CHORD_ESCAPE_TO_NOTHING if self._chords else 1
        return escapes

    def _next(self, draft: Line, order: int) -> tuple[Ints, Ints, Floats]:
        followers = self.followers(draft, order)
        sound, length = np.divmod(followers.symbol, _LENGTHS)
        return sound + REST, length, blend(followers, self.escapes(order)).odds

    def rhythm_odds(self, draft: Line, order: int) -> Floats:
        """The odds (lengths, 2) of a note and of a rest of each length in ticks."""
        sound, length, odds = self._next(draft, order)
        return add_up(rhythm_symbols(length, sound == REST), odds, 2 * _LENGTHS).reshape(-1, 2)

    def sound_odds(self, draft: Line, order: int) -> Floats:
        """Each sound's odds, up to a factor."""
        sound, length, odds = self._next(draft, order)
        odds *= np.where(length == draft.length[-1], 1, _OTHER_LENGTH)
        return add_up(sound - REST, odds, self._sounds + 1)[1:]

    def pitch_surprise(self, line: Line, order: int, alphabet: Ints, lengths: int) -> Floats:
        """Bits for each note's pitch given its length, which is one of so many ``lengths``."""
        came = column_symbols(line)
        followers = self._model.followers([came], order)
        blended = blend(followers, self.escapes(order))
        column = followers.context % len(line)
        same_length = followers.symbol % _LENGTHS == line.length[column]
        rival = same_length & (followers.symbol >= _LENGTHS)
        unheard = blended.unheard[0] / lengths
        right = odds_of(followers, blended, came)
        rivals = add_up(column, blended.odds * rival, len(line))
        return -np.log2((right + unheard / len(alphabet)) / (rivals + unheard))[line.sound != REST]


class Listener:
    """A panel with its long-term memories, the outcomes that they heard, and its mixer."""

    def __init__(self, panel: Panel, mixer_name: str, lines: Sequence[Line], order: int):
        training = Evidence.join([panel.evidence(each) for each in lines])
        self.panel, self.mixer = panel, shipped_mixer(mixer_name)
        self.table = panel.count(training, order)
        self._known = np.unique(training.outcome)

    def consult(self, draft: Line, order: int) -> tuple[Ints, Opinions]:
        """The candidates for the last column, and the opinions on them."""
        piece = self.panel.evidence(draft)
        alphabet = np.union1d(self._known, piece.outcome[:-1])
        last = slice(len(piece) - 1, len(piece))
        return alphabet, self.panel.consult(self.table, piece, last, order, alphabet)

    def odds(self, draft: Line, order: int, outcomes: int) -> Floats:
        """The odds of each outcome from 0 up to ``outcomes``."""
        alphabet, opinions = self.consult(draft, order)
        return add_up(alphabet, self.mixer.odds(opinions)[0], outcomes)


class ViewpointPredictor:
    """One panel of viewpoints for the rhythm, and one for the pitch given the rhythm."""

    def __init__(self, lines: Sequence[Line], order: int):
        self._rhythm = Listener(RHYTHM_PANEL, "rhythm", lines, order)
        self.pitch = Listener(PITCH_PANEL, "pitch", lines, order)

    def rhythm_odds(self, draft: Line, order: int) -> Floats:
        """The odds (lengths, 2) of a note and of a rest of each length in ticks."""
        return self._rhythm.odds(draft, order, 2 * _LENGTHS).reshape(-1, 2)

    def sound_odds(self, draft: Line, order: int) -> Floats:
        """Each pitch's odds."""
        return self.pitch.odds(draft, order, PITCHES)

    def pitch_surprise(self, line: Line, order: int, alphabet: Ints, lengths: int) -> Floats:
        """Bits for each note's pitch given its length. ``lengths`` does not matter here."""
        piece = PITCH_PANEL.evidence(line)
        return np.concatenate(
            [
                self.pitch.mixer.surprise(
                    PITCH_PANEL.consult(self.pitch.table, piece, notes, order, alphabet),
                    alphabet.searchsorted(piece.outcome[notes]),
                )
                for notes in piece.blocks()
            ]
        )


Predictor = PlainPredictor | ViewpointPredictor
