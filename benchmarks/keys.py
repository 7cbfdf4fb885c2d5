"""Home keys against the annotated ones, each composer held out in turn, beside music21."""

import warnings
from collections import Counter

import numpy as np

from musiclib.evidence import Figure, Row
from musiclib.score.key import key_scores
from training.key import ANNOTATED_SETS, Labelled, annotated, examples, fit, other_styles

# The rule for introductions' signatures came from reading these composers' errors.
_STUDIED = ("Beethoven", "Chopin", "Liszt", "Schumann")
_LEAST_PIECES_A_FOLD = 10


def _music21_is_right(piece: Labelled) -> bool:
    from music21 import note, stream

    pitch_classes = stream.Stream()  # its method looks only at the time given to each
    heard = np.bincount(piece.score.pitch % 12, piece.score.duration_quarters, 12)
    for pitch_class in np.flatnonzero(heard).tolist():
        pitch_classes.append(
            note.Note(60 + pitch_class, quarterLength=round(heard[pitch_class], 2))
        )
    with warnings.catch_warnings(action="ignore"):
        key = pitch_classes.analyze("key")
    return (key.tonic.pitchClass, key.mode) == (piece.key.tonic, piece.key.mode)


def run() -> list[Figure]:
    sets = {folder: annotated(folder) for folder in ANNOTATED_SETS}
    pieces = [piece for each in sets.values() for piece in each]
    counts = Counter(piece.composer for piece in pieces)
    folds = np.array(
        [p.composer if counts[p.composer] >= _LEAST_PIECES_A_FOLD else "" for p in pieces]
    )
    views = [list(examples(piece)) for piece in pieces]
    always = [example for piece in other_styles() for example in examples(piece)]
    right = np.zeros((len(pieces), 2), bool)  # with the signature, and without
    for fold in np.unique(folds):
        training = always + [each for i in np.flatnonzero(folds != fold) for each in views[i]]
        weights = fit([each for each in training if each.texture == "chords"])
        for i in np.flatnonzero(folds == fold):
            right[i] = [key_scores(v.cues, weights).argmax() == v.answer for v in views[i][:2]]

    def percent(hits: np.ndarray) -> float:
        return round(100 * float(np.mean(hits)), 1)

    folders = np.repeat(list(sets), [len(each) for each in sets.values()])
    unstudied = np.array([piece.composer not in _STUDIED for piece in pieces])
    rows = [
        Row(f"All {len(pieces)} pieces", percent(right[:, 0])),
        *(Row(f"{name} ({len(sets[name])})", percent(right[folders == name, 0])) for name in sets),
        Row(f"Composers not studied ({unstudied.sum()})", percent(right[unstudied, 0])),
        Row("All, with the signature hidden", percent(right[:, 1])),
        Row(
            'music21 analyze("key")',
            percent(np.array(list(map(_music21_is_right, pieces)))),
            "peer",
        ),
        Row("Target", 98, "target"),
    ]
    method = (
        "Tonic and mode must both match the corpus's annotation. The weights are learned again "
        "for each composer without any of that composer's pieces; composers with fewer than "
        f"{_LEAST_PIECES_A_FOLD} pieces are held out together."
    )
    caveat = (
        f"The errors on {', '.join(_STUDIED)} were read while the cues were designed, so the row "
        "for the other composers is the cleaner estimate. Some annotations are wrong: Beethoven's "
        "C major sonata, Op. 2 No. 3, is listed as E minor. music21 is given our notes, and uses "
        "no signature."
    )
    return [Figure("Home keys found", "% right", rows, method, caveat)]
