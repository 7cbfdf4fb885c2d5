"""The order lab: held-out surprise against copying, across orders and sizes of training set."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import PACKAGE_DATA
from musiclib.markov.compose import compose
from musiclib.markov.copying import copied_share
from musiclib.markov.line import to_ticks
from musiclib.markov.recipe import DEFAULT_BARS, Recipe
from musiclib.markov.repertoire import Repertoire
from musiclib.score.model import Score

LAB_FILE = PACKAGE_DATA / "order_lab.json"
ORDERS = (0, 1, 2, 3, 4, 5, 6, 8, 12)
ARTICLE_SIZES = (3, 20, 100)

_MOST_HELD_OUT = 20
_TUNE_COLUMNS = 80  # busy music gets fewer bars, so as not to take long
_HELD_OUT_COLUMNS = 128  # of each piece


@dataclass(frozen=True)
class Curve:
    """What one number of training ``pieces`` gives at each of ``ORDERS``.

    ``bits`` is the surprise at held-out pitches, given their rhythm. ``copied`` is the share of
    new tunes that lies in long copied runs, and ``copied_by_real`` the same for held-out pieces.
    """

    pieces: int
    bits: list[float]
    copied: list[float]
    copied_by_real: float

    @property
    def best_order(self) -> int:
        """The order with the least surprise."""
        return ORDERS[int(np.argmin(self.bits))]


def order_lab(
    scores: Sequence[Score], *, model: str = "plain", draws: int = 3, tunes: int = 1
) -> list[Curve]:
    """The article's experiment: train on 3, 20 and 100 pieces, or on as many as there are.

    Each of ``draws`` holds out other pieces, and composes so many ``tunes`` of up to 8 bars at each
    order. All sizes are tested on the same pieces and share one alphabet.
    """
    everything = Repertoire(scores)
    count = len(everything.scores)
    if count < 2:
        raise MusiclibError("The lab needs at least two pieces: one to learn, and one to test.")
    if model not in ("plain", "viewpoints"):
        raise MusiclibError("The lab measures the melody models, plain and viewpoints.")
    held_out = int(np.clip(count // 6, 1, _MOST_HELD_OUT))
    shuffled = np.random.default_rng(0).permutation(count)
    turns = [np.roll(shuffled, -draw * held_out).tolist() for draw in range(draws)]
    return [
        _curve(everything, model, [(t[held_out:][:size], t[:held_out]) for t in turns], tunes)
        for size in sorted({min(size, count - held_out) for size in ARTICLE_SIZES})
    ]


def _curve(
    everything: Repertoire, model: str, splits: list[tuple[list[int], list[int]]], tunes: int
) -> Curve:
    lines = everything.melody_lines
    alphabet = np.unique(np.concatenate([each.without_rests().sound for each in lines]))
    heard = np.concatenate([each.length for each in lines])
    lengths = len(np.unique(heard))
    bar = to_ticks(everything.usual_meter.bar_quarters)
    bars = int(np.clip(_TUNE_COLUMNS * np.median(heard) / bar, 2, DEFAULT_BARS))
    bits, copied = np.zeros((2, len(splits), len(ORDERS)))
    by_real = []
    for draw, (training, test) in enumerate(splits):
        repertoire = Repertoire([everything.scores[each] for each in training])
        predictor = repertoire.predictor(model, repertoire.usual_mode)
        tests = [lines[each][:_HELD_OUT_COLUMNS] for each in test]
        for at, order in enumerate(ORDERS):
            surprises = [predictor.pitch_surprise(each, order, alphabet, lengths) for each in tests]
            bits[draw, at] = np.concatenate(surprises).mean()
            for seed in range(draw * tunes, (draw + 1) * tunes):
                tune = compose(repertoire, Recipe(model, order, bars, seed=seed))
                copied[draw, at] += copied_share(tune.runs, len(tune.melody)) / tunes
        for pitches in (each.without_rests().sound for each in tests):
            by_real.append(copied_share(repertoire.melody_runs.runs(pitches), len(pitches)))
    return Curve(
        len(splits[0][0]),
        bits.mean(axis=0).round(3).tolist(),
        copied.mean(axis=0).round(3).tolist(),
        round(float(np.mean(by_real)), 3),
    )


@cache
def shipped_lab(set_name: str, model: str) -> list[Curve]:
    """The lab's result for a built-in set, as ``training/order_lab.py`` measured it."""
    return [Curve(**each) for each in json.loads(LAB_FILE.read_bytes())["sets"][set_name][model]]
