"""How well a model predicts the pitches of pieces outside its training, as in Pearce (2005)."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.models.folds import split_folds, twin_groups
from musiclib.models.information import pitch_surprise
from musiclib.models.keys import followed_keys, key_shares
from musiclib.models.line import Line, training_line
from musiclib.models.protocol import model_class
from musiclib.models.registry import DEFAULT_MODEL, check_order, model_info
from musiclib.progress import progress_bar
from musiclib.score.io.pieces import Music, as_pieces
from musiclib.score.melody import melody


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
    note, and the earlier pitches. It learns every weight anew from each fold's training pieces,
    except that the neural model keeps its pretrained network and fine-tunes its mixer.

    Parameters
    ----------
    scores : Score, path, or iterable of them
    model : str
        ``"viewpoints"``, ``"plain"`` or ``"neural"``.
    order : int, optional
        From 0 to 12. By default each fold takes the order that did best in the other folds.
    folds : int
        With fewer pieces than this, each piece is a fold.
    part : int, optional
        The part to take as the melody, counted from 0. Pieces without it are left out.
    strict : bool
        By default, as for IDyOM's published figures, folds are random and a piece's key is known
        from its first note. If true, settings of one tune share a fold, and a test piece's key is
        followed from its signature and earlier notes only. With no signature, it starts from the
        keys of the training pieces.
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
    learned = lines if info.follows_key else [training_line(each) for each in lines]
    fits = model_class(info).fit_folds(learned, [test for _, test in splits], max_order=max(orders))
    bar = progress_bar(fits, show=progress, total=len(splits), unit="fold", leave=False)
    bits = np.zeros((len(splits), len(orders)))
    for fold, (fitted, (training, test)) in enumerate(zip(bar, splits, strict=True)):
        predict = partial(pitch_surprise, fitted, alphabet=alphabet, to_c=not info.follows_key)
        usual = key_shares(lines[at].key for at in training) if strict else None
        for at in test:
            keys = followed_keys(melodies[at], usual) if strict else None
            bits[fold] += [
                predict(lines[at], order=each, key_probabilities=keys).bits.sum() for each in orders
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
