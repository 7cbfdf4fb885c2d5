"""How well a model predicts the pitches of pieces outside its training, as in Pearce (2005)."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.models.folds import split_folds, twin_groups
from musiclib.models.line import Line, training_line
from musiclib.models.pieces import Music, as_pieces
from musiclib.models.registry import DEFAULT_MODEL, check_order, model_info
from musiclib.models.surprise import pitch_surprise
from musiclib.score.key import follow_key
from musiclib.score.melody import melody
from musiclib.score.model import Floats, Score


@dataclass(frozen=True)
class Evaluation:
    """The result of ``evaluate``.

    Attributes
    ----------
    notes : int
        How many notes were predicted.
    pitch_bits : float
        Their mean information content, which is the model's cross-entropy.
    chance_bits : float
        The same for a guess among the set's pitches.
    pieces, folds, model, order, strict
        What was measured, and how. If the folds chose their orders, this is the commonest.
    """

    notes: int
    pitch_bits: float
    chance_bits: float
    pieces: int
    folds: int
    model: str
    order: int
    strict: bool


def evaluate(
    scores: Music,
    *,
    model: str = DEFAULT_MODEL,
    order: int | None = None,
    folds: int = 10,
    part: int | None = None,
    strict: bool = False,
    progress: bool = False,
) -> Evaluation:
    """Measure the mean bits per pitch of some melodies, by cross-validation over pieces.

    The alphabet is the set's own pitches. The model knows the rhythm up to and including each
    note, and the earlier pitches. It learns every weight anew from each fold's training pieces.

    Parameters
    ----------
    scores : Score, path, or iterable of them
    model : str
        ``"viewpoints"`` or ``"plain"``.
    order : int, optional
        From 0 to 12. By default each fold takes the order that did best in the other folds.
    folds : int
        With fewer pieces than this, each piece is a fold.
    part : int, optional
        The part to take as the melody, counted from 0. Pieces without it are left out.
    strict : bool
        By default, as for IDyOM's published figures, folds are random and a piece's key is known
        from its first note. If true, settings of one tune share a fold, and a test piece's key is
        followed from its signature and earlier notes only.
    progress : bool
        Whether to show a progress bar on a terminal.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> from musiclib import builtin_set
    >>> found = evaluate(builtin_set("nursery")[:10], model="plain")
    >>> found.pitch_bits < found.chance_bits
    True
    """
    from tqdm import tqdm

    info = model_info(model, melody_only=True)
    orders = info.best_orders if order is None else (check_order(order),)
    melodies = [melody(each, part=part) for each in as_pieces(scores, part=part)]
    if len(melodies) < 2:
        raise MusiclibError("Evaluating needs at least two pieces: one to learn, and one to test.")
    if folds < 2:
        raise MusiclibError("Cross-validation needs at least 2 folds.")
    pitches = [each.pitch for each in melodies]
    groups = twin_groups(pitches) if strict else [[piece] for piece in range(len(melodies))]
    if len(groups) < 2:
        raise MusiclibError("These pieces are all settings of one tune, so none can be held out.")
    shuffled = [groups[at] for at in np.random.default_rng(0).permutation(len(groups))]
    splits = split_folds(shuffled, folds)

    alphabet = np.unique(np.concatenate(pitches))
    lines = [Line.of_melody(each) for each in melodies]
    to_c = not info.follows_key
    learned = [training_line(each) for each in lines] if to_c else lines
    keys = [_followed_keys(each) if strict else None for each in melodies]
    bits = np.zeros((len(splits), len(orders)))  # summed over each fold's notes
    bar = tqdm(splits, unit="fold", disable=None if progress else True, leave=False)
    for fold, (training, test) in enumerate(bar):
        fitted = info.load().fit(
            [learned[at] for at in training], max_order=max(orders), pretrained=False
        )
        predict = partial(pitch_surprise, fitted, alphabet=alphabet, to_c=to_c)
        for at in test:
            bits[fold] += [
                predict(lines[at], order=each, key_probabilities=keys[at]).bits.sum()
                for each in orders
            ]
    chosen = (bits.sum(axis=0) - bits).argmin(axis=1)
    notes = sum(map(len, pitches))
    return Evaluation(
        notes=notes,
        pitch_bits=float(bits[np.arange(len(splits)), chosen].sum() / notes),
        chance_bits=float(np.log2(len(alphabet))),
        pieces=len(lines),
        folds=len(splits),
        model=model,
        order=orders[np.bincount(chosen).argmax()],
        strict=strict,
    )


def _followed_keys(tune: Score) -> Floats:
    return follow_key(tune.duration_quarters, tune.pitch, tune.signature_sharps)[:-1]
