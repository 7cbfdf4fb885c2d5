"""Home keys against the annotated ones, beside plain profiles that get the same information."""

import warnings
from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from musiclib.evidence import Column, Comparison, Entry
from musiclib.score.key import key_cues, key_scores, texture
from musiclib.score.melody import melody
from musiclib.score.model import Score
from training.key import ANNOTATED_SETS, Example, Labelled, annotated, examples, fit, other_styles

# The rule for introductions' signatures came from reading these composers' errors.
_STUDIED = ("Beethoven", "Chopin", "Liszt", "Schumann")
_LEAST_PIECES_A_FOLD = 10
_ALL_CUES = slice(None)
_PROFILE_AND_SIGNATURE = [0, -1]  # the first and the last of ``key_cues``

# Whether each answer is right, as (pieces, the whole piece or its melody, signature or none).
Hits = NDArray[np.bool_]


def _learned_hits(
    pieces: list[Labelled], views: list[tuple[Score, Score]], cue_sets: list[slice | list[int]]
) -> list[Hits]:
    """Cross-validate the key finder by composer, once for each choice of its cues."""
    counts = Counter(piece.composer for piece in pieces)
    folds = np.array(
        [p.composer if counts[p.composer] >= _LEAST_PIECES_A_FOLD else "" for p in pieces]
    )
    by_piece = [list(examples(piece)) for piece in pieces]
    always = [example for piece in other_styles() for example in examples(piece)]
    hits = [np.zeros((len(pieces), 2, 2), bool) for _ in cue_sets]
    for fold in np.unique(folds):
        training = always + [each for i in np.flatnonzero(folds != fold) for each in by_piece[i]]
        for right, cues in zip(hits, cue_sets, strict=True):
            weights = _fit_textures([replace(each, cues=each.cues[cues]) for each in training])
            for i in np.flatnonzero(folds == fold):
                answer = pieces[i].key.tonic + 12 * (pieces[i].key.mode == "minor")
                right[i] = [
                    _learned_keys(view, pieces[i].score.signature_sharps, weights, cues) == answer
                    for view in views[i]
                ]
    return hits


def _fit_textures(training: list[Example]) -> dict[str, NDArray]:
    textures = {each.texture for each in training}
    return {name: fit([each for each in training if each.texture == name]) for name in textures}


def _learned_keys(
    score: Score, sharps: int | None, weights: dict[str, NDArray], cues: slice | list[int]
) -> NDArray:
    """The best key, numbered as by ``key_scores``, given the signature and then without it."""
    notes = score.onset_quarters, score.duration_quarters, score.pitch
    both = np.array([key_cues(*notes, each)[cues] for each in (sharps, None)])
    return key_scores(both, weights[texture(score.onset_quarters)]).argmax(axis=1)


def _music21_hits(piece: Labelled, view: Score) -> list[bool]:
    """Whether music21's best key of the signature is right, and whether its best of all is."""
    from music21 import note, stream

    pitch_classes = stream.Stream()  # its method looks only at the time given to each
    durations = np.bincount(view.pitch % 12, view.duration_quarters, 12)
    for pitch_class in np.flatnonzero(durations).tolist():
        length = round(durations[pitch_class], 2)
        pitch_classes.append(note.Note(60 + pitch_class, quarterLength=length))
    with warnings.catch_warnings(action="ignore"):
        best = pitch_classes.analyze("key")
    sharps = piece.score.signature_sharps
    ranked = [best, *best.alternateInterpretations]
    signed = next(key for key in ranked if sharps is None or (key.sharps - sharps) % 12 == 0)
    answer = piece.key.tonic, piece.key.mode
    return [(key.tonic.pitchClass, key.mode) == answer for key in (signed, best)]


def _percents(hits: Hits) -> list[float]:
    return (100 * hits.mean(axis=0)).ravel().tolist()


def run() -> list[Comparison]:
    pieces = [piece for folder in ANNOTATED_SETS for piece in annotated(folder)]
    views = [(piece.score, melody(piece.score)) for piece in pieces]
    ours, profile = _learned_hits(pieces, views, [_ALL_CUES, _PROFILE_AND_SIGNATURE])
    music21 = np.array(
        [
            [_music21_hits(piece, view) for view in both]
            for piece, both in zip(pieces, views, strict=True)
        ]
    )
    unstudied = np.array([piece.composer not in _STUDIED for piece in pieces])
    headings = ("Piece", "Piece, no signature", "Melody", "Melody, no signature")
    comparison = Comparison(
        title="Does it find the home key?",
        answer=f"For {_percents(ours)[0]:.0f}% of pieces. From a melody alone, with no key "
        f"signature, it does for {_percents(ours)[-1]:.0f}%, and music21 for "
        f"{_percents(music21)[-1]:.0f}%.",
        measure="Tonic and mode both right",
        columns=[Column(heading, "%") for heading in headings],
        entries=[
            Entry("Musiclib", _percents(ours)),
            Entry("One learned profile", _percents(profile), "baseline"),
            Entry("music21", _percents(music21), "peer"),
        ],
        method=f"{len(pieces)} piano pieces and songs, whole and reduced to their melodies. Our "
        "weights are learned again without each composer in turn. The learned profile is trained "
        "in the same way, but sees only the pitch-class profile and the signature. music21's "
        '`analyze("key")` is given our notes; with the signature, its answer is the better of '
        "that signature's two keys.",
        caveat="music21 itself never uses the signature, and its profiles were not fitted to "
        f"these corpora. Errors on {', '.join(_STUDIED[:-1])} and {_STUDIED[-1]} were read while "
        f"the cues were designed; the other composers' {unstudied.sum()} pieces give "
        f"{_percents(ours[unstudied])[0]:.1f}% in the first column. A few annotations are wrong.",
        sources="Keys annotated by the DCML, TAVERN and When in Rome projects, or taken from "
        "catalogues and kern files. The songs are from OpenScore Lieder.",
    )
    return [comparison]
