"""The order lab: held-out surprise against copying, across orders and sizes of training set."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import PACKAGE_DATA
from musiclib.generation.compose import compose
from musiclib.generation.copying import copied_share
from musiclib.generation.recipe import DEFAULT_BARS, Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.models.information import pitch_surprise
from musiclib.models.line import to_ticks
from musiclib.models.registry import model_info
from musiclib.progress import Progress, reporting
from musiclib.score.io.pieces import Music
from musiclib.score.model import Floats

LAB_FILE = PACKAGE_DATA / "order_lab.json"
ORDERS = (0, 1, 2, 3, 4, 5, 6, 8, 12)
ARTICLE_SIZES = (3, 20, 100)

_MOST_HELD_OUT = 20
_TUNE_COLUMNS = 80  # busy music gets fewer bars, so as not to take long
_HELD_OUT_COLUMNS = 128  # of each piece


@dataclass(frozen=True)
class OrderCurve:
    """What one amount of training music gives at each of ``ORDERS``.

    Attributes
    ----------
    pieces : int
        How many were learned from.
    bits : list of float
        The mean information content of held-out pitches, given their rhythm.
    copied : list of float
        The share of new tunes' notes that lie in long copied runs.
    copied_by_real : float
        The same share for the held-out pieces.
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
    scores: Music,
    *,
    model: str = "plain",
    sizes: Iterable[int] = ARTICLE_SIZES,
    draws: int = 3,
    tunes: int = 1,
    progress: Progress | None = None,
) -> list[OrderCurve]:
    """Run the article's experiment: train on 3, 20 and 100 pieces, or on as many as there are.

    All sizes are tested on the same pieces and share one alphabet.

    Parameters
    ----------
    scores : Score, path, or iterable of them
    model : str
        ``"plain"``, ``"viewpoints"`` or ``"neural"``.
    sizes : iterable of int
        The numbers of pieces to train on.
    draws : int
        How many times to hold out other pieces.
    tunes : int
        How many tunes, of up to 8 bars, each draw composes at each order.
    progress : callable, optional
        Called many times a second with the fraction done. An exception from it stops the job.

    Returns
    -------
    list of OrderCurve
        One for each number of training pieces, from the fewest.

    Examples
    --------
    >>> from musiclib import builtin_set
    >>> [curve.pieces for curve in order_lab(builtin_set("nursery")[:6], draws=1)]
    [3, 5]
    """
    model_info(model, melody_only=True)
    everything = Repertoire(scores)
    pieces = len(everything.scores)
    if pieces < 2:
        raise MusiclibError("The lab needs at least two pieces: one to learn, and one to test.")
    if draws < 1 or tunes < 1:
        raise MusiclibError("The lab needs at least one draw and one tune.")
    held_out = int(np.clip(pieces // 6, 1, _MOST_HELD_OUT))
    shuffled = np.random.default_rng(0).permutation(pieces)
    turns = [np.roll(shuffled, -draw * held_out).tolist() for draw in range(draws)]
    sizes = sorted({int(np.clip(size, 1, pieces - held_out)) for size in sizes})
    steps_done = count(1)
    with reporting(progress) as advance:

        def step() -> None:
            advance(next(steps_done) / (len(sizes) * draws * len(ORDERS)))

        splits = ([(each[held_out:][:size], each[:held_out]) for each in turns] for size in sizes)
        return [_curve(everything, model, each, tunes, step) for each in splits]


def _curve(
    everything: Repertoire,
    model: str,
    splits: list[tuple[list[int], list[int]]],
    tunes: int,
    step: Callable[[], None],
) -> OrderCurve:
    """The mean over these (training, test) pieces. ``step`` is called after each order."""
    lines = everything.lines
    alphabet = np.unique(np.concatenate([each.note_symbols for each in lines]))
    lengths = np.concatenate([each.length for each in lines])
    bar = to_ticks(everything.usual_meter.bar_quarters)
    bars = int(np.clip(_TUNE_COLUMNS * np.median(lengths) / bar, 2, DEFAULT_BARS))
    bits, copied = np.zeros((2, len(splits), len(ORDERS)))
    by_real = []
    for draw, (training, test) in enumerate(splits):
        repertoire = Repertoire([everything.melodies[each] for each in training])
        fitted = repertoire.fitted(model).model
        tests = [lines[each][:_HELD_OUT_COLUMNS] for each in test]
        for at, order in enumerate(ORDERS):
            surprises = [pitch_surprise(fitted, t, order=order, alphabet=alphabet) for t in tests]
            bits[draw, at] = np.concatenate([each.bits for each in surprises]).mean()
            for seed in range(draw * tunes, (draw + 1) * tunes):
                tune = compose(repertoire, Recipe(model, order, bars, seed=seed))
                copied[draw, at] += tune.copied_share / tunes
            step()
        for pitches in (each.note_symbols for each in tests):
            by_real.append(copied_share(repertoire.melody_runs.runs(pitches), len(pitches)))
    return OrderCurve(
        len(splits[0][0]),
        bits.mean(axis=0).round(3).tolist(),
        copied.mean(axis=0).round(3).tolist(),
        round(float(np.mean(by_real)), 3),
    )


def copying_trend(set_name: str | None, pieces: int, model: str) -> Floats:
    """The share copied at every order from 0, by the shipped curve nearest in number of pieces.

    With no set named, it is the mean of them all.
    """
    nearest = [
        min(shipped_lab(name, model), key=lambda curve: abs(np.log(curve.pieces / pieces))).copied
        for name in ([set_name] if set_name else _shipped_sets())
    ]
    return np.interp(np.arange(ORDERS[-1] + 1), ORDERS, np.mean(nearest, axis=0))


def shipped_lab(set_name: str, model: str) -> list[OrderCurve]:
    """The lab's result for a built-in set, as ``training/order_lab.py`` measured it."""
    return [OrderCurve(**each) for each in _shipped_sets()[set_name][model]]


@cache
def _shipped_sets() -> dict[str, dict[str, list[dict]]]:
    return json.loads(LAB_FILE.read_bytes())["sets"]
