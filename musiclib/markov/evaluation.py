"""How well a model predicts pitches that it has not heard, as measured in Pearce (2005)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.markov.counts import MAX_ORDER, Followers, blend, odds_of
from musiclib.markov.line import Line
from musiclib.markov.mixer import Mixer
from musiclib.markov.panel import ESCAPE, PITCH_PANEL, Evidence, Opinions
from musiclib.markov.plain import PlainModel
from musiclib.markov.recipe import check_order
from musiclib.score.melody import melody
from musiclib.score.model import Floats, Ints, Score

BEST_ORDERS = {"viewpoints": MAX_ORDER, "plain": 8}

_ESCAPES = np.array([4.0, 1.0, 2.0, 3.0, 6.0, 9.0, 16.0, 32.0])  # see ``blend``
_INNER_FOLDS = 5
_LESSON_BLOCKS = 40  # of each inner fold: the mixer learns little from more
_KEPT_BLOCKS = 300  # of short-term opinions, which are the same in every fold

Surprise = Callable[[list[int], list[int]], Floats]  # of test pieces, given training pieces


@dataclass(frozen=True)
class Evaluation:
    """The mean surprise over all ``notes``, and that of guessing among the set's pitches."""

    notes: int
    pitch_bits: float
    chance_bits: float
    pieces: int
    folds: int
    model: str
    order: int


def evaluate(
    scores: Sequence[Score],
    *,
    model: str = "viewpoints",
    order: int | None = None,
    folds: int = 10,
    progress: bool = False,
) -> Evaluation:
    """Mean bits per pitch of the scores' melodies, by cross-validation over pieces.

    The alphabet is the set's own pitches, untransposed. ``plain`` hears pitches alone and is
    frozen after training. ``viewpoints`` also knows each piece's key, its rhythm up to and
    including the note, and its earlier pitches. Every weight of either model is learned anew
    for each fold, from the training folds. With fewer pieces than ``folds``, each piece is a fold.
    """
    from tqdm import tqdm

    if model not in BEST_ORDERS:
        raise MusiclibError(f"The model must be {' or '.join(BEST_ORDERS)}.")
    order = check_order(BEST_ORDERS[model] if order is None else order)
    lines = [Line.of_melody(melody(each)).without_rests() for each in scores if len(each)]
    if len(lines) < 2:
        raise MusiclibError("Evaluating needs at least two pieces: one to learn, and one to test.")
    if folds < 2:
        raise MusiclibError("Cross-validation needs at least 2 folds.")
    folds = min(folds, len(lines))
    alphabet = np.unique(np.concatenate([each.sound for each in lines]))
    surprise = (_plain_surprise if model == "plain" else _mixed_surprise)(lines, alphabet, order)
    shuffled = np.random.default_rng(0).permutation(len(lines)).tolist()
    splits = tqdm(_splits(shuffled, folds), unit="fold", disable=not progress, leave=False)
    bits = np.concatenate([surprise(training, test) for training, test in splits])
    chance = float(np.log2(len(alphabet)))
    return Evaluation(len(bits), float(bits.mean()), chance, len(lines), folds, model, order)


def _splits(pieces: list[int], folds: int) -> list[tuple[list[int], list[int]]]:
    """The (training, test) pieces of each fold."""
    return [
        ([each for at, each in enumerate(pieces) if at % folds != fold], pieces[fold::folds])
        for fold in range(min(folds, len(pieces)))
    ]


def _plain_surprise(lines: list[Line], alphabet: Ints, order: int) -> Surprise:
    def look_up(training: list[int], test: list[int]) -> tuple[Followers, Ints]:
        model = PlainModel([lines[each].sound for each in training], order)
        pieces = [lines[each].sound for each in test]
        return model.followers(pieces, order), np.concatenate(pieces)

    def bits(followers: Followers, came: Ints, escapes: Floats) -> Floats:
        blended = blend(followers, escapes[:, None, None])
        return -np.log2(odds_of(followers, blended, came) + blended.unheard[0] / len(alphabet))

    def fitted_escapes(training: list[int]) -> Floats:
        """Each order's escape weight in turn, by the surprise within the training pieces."""
        splits = _splits(training, _INNER_FOLDS) if len(training) > 1 else []
        lessons = [look_up(rest, held_out[:_LESSON_BLOCKS]) for rest, held_out in splits]
        escapes = np.full(order + 1, ESCAPE)
        for at in range(order + 1):
            trials = np.where(np.arange(order + 1) == at, _ESCAPES[:, None], escapes)
            escapes = min(trials, key=lambda each: sum(bits(*one, each).sum() for one in lessons))
        return escapes

    return lambda training, test: bits(*look_up(training, test), fitted_escapes(training))


def _mixed_surprise(lines: list[Line], alphabet: Ints, order: int) -> Surprise:
    pieces = [PITCH_PANEL.evidence(each) for each in lines]

    @lru_cache(maxsize=_KEPT_BLOCKS)
    def short_term(piece: int, first: int, stop: int) -> Opinions:
        followers = PITCH_PANEL.short_term(pieces[piece], slice(first, stop), order)
        return PITCH_PANEL.opinions(followers, pieces[piece][first:stop], alphabet)

    def consult(training: list[int], test: list[int]) -> Iterator[tuple[Opinions, Ints]]:
        counted = [pieces[each] for each in training] or [pieces[0][:0]]
        table = PITCH_PANEL.count(Evidence.join(counted), order)
        for each in test:
            for notes in pieces[each].blocks():
                followers = PITCH_PANEL.long_term(table, pieces[each], notes, order)
                heard = pieces[each][notes]
                long = PITCH_PANEL.opinions(followers, heard, alphabet)
                both = Opinions.join([long, short_term(each, notes.start, notes.stop)], axis=1)
                yield both, alphabet.searchsorted(heard.outcome)

    def lesson(training: list[int], test: list[int]) -> tuple[Opinions, Ints]:
        opinions, came = zip(*islice(consult(training, test), _LESSON_BLOCKS), strict=True)
        return Opinions.join(opinions), np.concatenate(came)

    def surprise(training: list[int], test: list[int]) -> Floats:
        mixer = Mixer.learn([lesson(*split) for split in _splits(training, _INNER_FOLDS)])
        return np.concatenate([mixer.surprise(*block) for block in consult(training, test)])

    return surprise
