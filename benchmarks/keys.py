"""Home keys against the annotated ones, beside plain profiles that get the same information."""

import warnings
from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from musiclib.evidence import Figure, Row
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


def _percent(hits: Hits) -> float:
    return round(100 * float(hits.mean()), 1)


def _comparison(ours: Hits, profile: Hits, music21: Hits) -> list[Row]:
    """Each method with the signature, and then each without. The hits are (pieces, 2)."""
    return [
        row
        for index, given in enumerate(("with the signature", "without the signature"))
        for row in (
            Row(f"Ours, {given}", _percent(ours[:, index])),
            Row(f"One learned profile, {given}", _percent(profile[:, index]), "control"),
            Row(f"music21's profiles, {given}", _percent(music21[:, index]), "peer"),
        )
    ]


def run() -> list[Figure]:
    sets = {folder: annotated(folder) for folder in ANNOTATED_SETS}
    pieces = [piece for each in sets.values() for piece in each]
    views = [(piece.score, melody(piece.score)) for piece in pieces]
    ours, profile = _learned_hits(pieces, views, [_ALL_CUES, _PROFILE_AND_SIGNATURE])
    music21 = np.array(
        [
            [_music21_hits(piece, view) for view in both]
            for piece, both in zip(pieces, views, strict=True)
        ]
    )

    folders = np.repeat(list(sets), [len(each) for each in sets.values()])
    groups = {name: folders == name for name in sets}
    groups["Composers not studied"] = np.array([p.composer not in _STUDIED for p in pieces])
    by_group = [
        row
        for name, chosen in groups.items()
        for row in (
            Row(f"{name} ({chosen.sum()}), ours", _percent(ours[chosen, 0, 0])),
            Row(f"{name} ({chosen.sum()}), music21's", _percent(music21[chosen, 0, 0]), "peer"),
        )
    ]
    return [
        Figure(
            "Home keys found",
            "% right",
            _comparison(ours[:, 0], profile[:, 0], music21[:, 0]),
            f"{len(pieces)} pieces; tonic and mode must both match the corpus's annotation. Our "
            "weights are learned again for each composer without any of that composer's pieces, "
            f"and composers with fewer than {_LEAST_PIECES_A_FOLD} pieces are held out together. "
            "The learned profile is trained in the same way, but sees only the whole piece's "
            'pitch-class profile and the signature. music21\'s analyze("key") is given our notes; '
            "with the signature, its answer is the better of that signature's two keys.",
            "music21 itself never uses the signature, and its profiles were not fitted to these "
            "corpora. Some annotations are wrong: Beethoven's C major sonata, Op. 2 No. 3, is "
            "listed as E minor.",
        ),
        Figure(
            "Home keys found from the melody alone",
            "% right",
            _comparison(ours[:, 1], profile[:, 1], music21[:, 1]),
            "The same pieces and folds, each reduced to its melody, so that the weights for a "
            "lone line apply.",
            "The melodies are extracted by Musiclib from piano music and songs, and modulate more "
            "than folk tunes do. The answer is still the whole piece's key.",
        ),
        Figure(
            "Home keys found, by corpus",
            "% right",
            by_group,
            "Whole pieces, with both sides given the signature.",
            f"The errors on {', '.join(_STUDIED)} were read while the cues were designed, so the "
            "rows for the other composers are the cleaner estimate.",
        ),
    ]
