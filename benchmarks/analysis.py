"""Local keys and chords against analysts' labels, on composers that the network has not seen.

This trains the network again without the composers that it scores, which takes most of its time.
"""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from musiclib.evidence import Column, Comparison, Entry, Kind
from musiclib.harmony.analysis.decoding import decode, key_class
from musiclib.harmony.analysis.features import BeatFeatures, Inputs
from musiclib.harmony.analysis.network import logits_by_window
from musiclib.harmony.numerals import QUALITIES
from musiclib.harmony.slices import HOLDS, slice_of, transposed
from musiclib.score.melody.network import Weights
from musiclib.score.model import Floats, Ints, Score
from musiclib.viterbi import viterbi
from training.analysis.dcml import UNKNOWN
from training.analysis.fit import fit, top_line, without_signature
from training.analysis.pieces import Piece, labelled_pieces
from training.analysis.slice_inputs import PitchClasses, Word2vec

# The network's design and every setting were chosen on Liszt, Mozart and Beethoven.
_FOLDS = (("Chopin", "Debussy"), ("Schumann", "Medtner"))
_TUNING = "Liszt"
_BRIEF_STEPS = 600

# The parts of a label (key, root, quality, bass) that must all be right.
_KEY, _ROOT = [0], [1]
_MEASURES = {"Key": _KEY, "Root": _ROOT, "Chord": [1, 2], "Numeral": [0, 1, 2, 3]}

# Krumhansl and Kessler's (1982) profiles, as music21 has them.
_PROFILES = (
    (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88),
    (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17),
)
_TEMPLATES = [0, 1, 2, 4, 7, 8]  # of QUALITIES: three triads, and the sevenths that are not two

Answers = dict[Piece, Ints]  # a label for each beat, as (beats, 4)


def _percent(answers: Answers, columns: list[int], composer: str = "") -> float:
    """The share of the labelled, sounding beats at which these columns are all right."""
    hits = []
    for piece, found in answers.items():
        if composer in ("", piece.composer):
            truth = piece.labels_by_beat(piece.score)
            hits.append((found == truth)[truth[:, 1] != UNKNOWN][:, columns].all(axis=1))
    return 100 * float(np.concatenate(hits).mean())


def _network(weights: Weights, score: Score) -> Ints:
    return decode(logits_by_window(BeatFeatures(score), weights), score)


def _as_labels(keys: Ints | int, score: Score) -> Ints:
    return np.broadcast_to(np.reshape(keys, (-1, 1)), (len(score.beat_starts_quarters()), 4))


def _chroma(score: Score) -> tuple[Floats, Floats]:
    """For each beat, each pitch class's sounding time at length 1, and its time as the bass."""
    features = BeatFeatures(score)
    steps = features.window(0, len(features))
    time_sounding, time_in_bass = steps[..., :4].mean(axis=2), steps[..., 8:12].mean(axis=2)
    lengths = np.linalg.norm(time_sounding, axis=1, keepdims=True)
    return time_sounding / np.maximum(lengths, 1e-9), time_in_bass


def _profile_keys(score: Score, chroma: tuple[Floats, Floats], cost: float, bonus: float) -> Ints:
    profiles = np.array([np.roll(each, up) for each in _PROFILES for up in range(12)])
    profiles -= profiles.mean(axis=1, keepdims=True)
    fits = chroma[0] @ (profiles / np.linalg.norm(profiles, axis=1, keepdims=True)).T
    fits[:, key_class(score.key)] += bonus
    return _as_labels(viterbi(fits, switch_cost=cost), score)


def _template_chords(
    score: Score, chroma: tuple[Floats, Floats], cost: float, bonus: float
) -> Ints:
    on_c = [slice_of(7 * np.array(each.fifths)) for each in QUALITIES.values()]
    templates = HOLDS[transposed(np.array(on_c)[_TEMPLATES], np.arange(12)[:, None])]
    templates = templates / np.sqrt(templates.sum(axis=2, keepdims=True))
    fits = np.einsum("bp,rqp->brq", chroma[0], templates) + bonus * chroma[1][..., None]
    root, kind = np.divmod(viterbi(fits.reshape(len(fits), -1), switch_cost=cost), len(_TEMPLATES))
    return np.column_stack([root, root, np.array(_TEMPLATES)[kind], root])


def _tuned(
    method: Callable[..., Ints], settings: Sequence[tuple], columns: list[int], tests: list[Piece]
) -> Answers:
    """A baseline's answers, with the settings that do best on the tuning composer."""
    tuning = {p: _chroma(p.score) for p in labelled_pieces() if p.composer == _TUNING}

    def accuracy(setting: tuple) -> float:
        return _percent({p: method(p.score, c, *setting) for p, c in tuning.items()}, columns)

    best = max(settings, key=accuracy)
    return {piece: method(piece.score, _chroma(piece.score), *best) for piece in tests}


def _tune_alone(weights: Weights, piece: Piece) -> Ints:
    """The answers for the top line, which may end before the piece does."""
    found = _network(weights, top_line(piece.score))
    return np.pad(
        found, [(0, len(piece.score.beat_starts_quarters()) - len(found)), (0, 0)], "edge"
    )


def _held_out(tests: list[Piece]) -> tuple[Answers, Answers, Answers]:
    """The network's answers for each piece as it is, without its signature, and as a tune."""
    whole, unsigned, tunes = {}, {}, {}
    for fold in _FOLDS:
        weights = fit([piece for piece in labelled_pieces() if piece.composer not in fold])
        for piece in (each for each in tests if each.composer in fold):
            whole[piece] = _network(weights, piece.score)
            unsigned[piece] = _network(weights, without_signature(piece.score))
            tunes[piece] = _tune_alone(weights, piece)
    return whole, unsigned, tunes


def _briefly_trained(inputs: Callable[[Score], Inputs], tests: list[Piece]) -> Answers:
    unseen = {_TUNING, *(piece.composer for piece in tests)}
    training = [piece for piece in labelled_pieces() if piece.composer not in unseen]
    weights = fit(training, steps=_BRIEF_STEPS, inputs=inputs)
    return {
        p: decode(logits_by_window(inputs(p.score), weights), p.score, favour_home=False)
        for p in tests
    }


def _profiles_and_templates(tests: list[Piece]) -> Answers:
    key_settings = list(product((0.5, 1, 2, 4, 8), (0, 0.03, 0.06, 0.1, 0.2)))
    chord_settings = list(product((0, 0.05, 0.1, 0.2, 0.3, 0.5), (0, 0.03, 0.1, 0.2)))
    keys = _tuned(_profile_keys, key_settings, _KEY, tests)
    chords = _tuned(_template_chords, chord_settings, _ROOT, tests)
    return {piece: np.hstack([keys[piece][:, :1], chords[piece][:, 1:]]) for piece in tests}


def _entry(label: str, answers: Answers, kind: Kind = "ours", *, measures: int = 4) -> Entry:
    """A method's row, where it answers only the first ``measures`` columns."""
    values = [_percent(answers, each) for each in _MEASURES.values()]
    return Entry(label, [*values[:measures], *[None] * (len(values) - measures)], kind)


def run() -> list[Comparison]:
    composers = [each for fold in _FOLDS for each in fold]
    tests = [piece for piece in labelled_pieces() if piece.composer in composers]
    simple = _profiles_and_templates(tests)
    home = {piece: _as_labels(key_class(piece.score.key), piece.score) for piece in tests}
    vectors, pitch_classes = (_briefly_trained(each, tests) for each in (Word2vec, PitchClasses))
    ours, unsigned, tunes = _held_out(tests)
    worst = min(composers, key=lambda each: _percent(ours, _KEY, each) - _percent(home, _KEY, each))
    beats = sum(int((p.labels_by_beat(p.score)[:, 1] != UNKNOWN).sum()) for p in tests)
    comparison = Comparison(
        title="How often are the chords and keys right?",
        answer=f"It has the analysts' key on {_percent(ours, _KEY):.0f}% of beats, and their root "
        f"on {_percent(ours, _ROOT):.0f}%. Word2vec is no part of it: in a trial, its vectors "
        f"gave {_percent(vectors, _ROOT):.0f}% of roots, and plain pitch classes "
        f"{_percent(pitch_classes, _ROOT):.0f}%.",
        measure="Beats that match the analysts' label",
        columns=[Column(heading, "%") for heading in _MEASURES],
        entries=[
            _entry("Musiclib", ours),
            _entry("With no key signature, as in MIDI", unsigned),
            _entry("From the top line alone", tunes),
            _entry("Key profiles and chord templates", simple, "baseline", measures=3),
            _entry("Always the home key", home, "baseline", measures=1),
            _entry("Trial on word2vec vectors", vectors, "baseline", measures=3),
            _entry("Trial on pitch classes", pitch_classes, "baseline", measures=3),
        ],
        method=f"{beats:,} sounding beats of {len(tests)} piano pieces. A chord is a root and a "
        "quality, and a numeral adds the key and the bass. One network is trained without Chopin "
        "and Debussy, and one without Schumann and Medtner; none of the four was used to choose a "
        "setting. The profiles and templates get the same Viterbi decoding, and lean to the home "
        f"key and the bass by amounts tuned on {_TUNING}. Each trial trains the same network "
        "briefly, on Mozart, Beethoven and Bach, and shows it only each beat's slice.",
        caveat=f"It is weakest on {worst}, with {_percent(ours, _KEY, worst):.0f}% of keys against "
        f"{_percent(home, _KEY, worst):.0f}% for the home key alone. The network that ships is "
        "trained on all the composers. The home-key finder, an input and a baseline, was fitted "
        "on music that includes these pieces. Each row is one training run, so a point's "
        "difference means little.",
        sources="Scores and labels by the annotators of the Digital and Cognitive Musicology Lab "
        "(DCML). Key profiles by Krumhansl and Kessler (1982), as music21 has them.",
    )
    return [comparison]
