"""Local keys and chords against analysts' labels, on composers that the network has not seen.

This trains the network again without the composers that it scores, which takes about ten minutes.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from musiclib.evidence import Figure, Row
from musiclib.harmony.analysis.analyse import analyse_harmony
from musiclib.harmony.analysis.decoding import decode, key_class
from musiclib.harmony.analysis.features import BeatFeatures, Inputs
from musiclib.harmony.analysis.network import logits_by_window
from musiclib.harmony.key_path import key_path
from musiclib.harmony.numerals import QUALITIES
from musiclib.harmony.slices import HOLDS, beat_edges_quarters, slice_of, transposed
from musiclib.score.melody.network import Weights
from musiclib.score.model import Floats, Ints, Score
from musiclib.viterbi import viterbi
from training.analysis.dcml import UNKNOWN
from training.analysis.fit import fit, top_line, without_signature
from training.analysis.pieces import Piece, labelled_pieces
from training.analysis.slice_inputs import FeaturesAndWord2vec, PitchClasses, Word2vec

# The network's design and every setting were chosen on Liszt, Mozart and Beethoven.
_FOLDS = (("Chopin", "Debussy"), ("Schumann", "Medtner"))
_TUNING = "Liszt"
_KEY, _ROOT, _CHORD, _ALL = [0], [1], [1, 2], [0, 1, 2, 3]  # columns of a label

_INPUTS: dict[str, Callable[[Score], Inputs]] = {
    "word2vec vectors": Word2vec,
    "Pitch classes": PitchClasses,
    "Pitch classes with bass, timing and home key": BeatFeatures,
    "All of those and the vectors": FeaturesAndWord2vec,
}
_MUCH_STEPS, _LITTLE_STEPS, _LITTLE_PIECES, _LITTLE_DRAWS = 600, 120, 4, 3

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
    return round(100 * float(np.concatenate(hits).mean()), 1)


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


def _nearest_centroid(score: Score) -> Ints:
    path = key_path("ours", score)
    return _as_labels(np.array(list(map(key_class, path.keys)))[path.path], score)


def _commonest_key(piece: Piece) -> Ints:
    keys = piece.labels_by_beat(piece.score)[:, 0]
    return _as_labels(int(np.bincount(keys[keys != UNKNOWN]).argmax()), piece.score)


def _tune_alone(weights: Weights, piece: Piece) -> Ints:
    """The answers for the top line, which may end before the piece does."""
    found = _network(weights, top_line(piece.score))
    return np.pad(
        found, [(0, len(piece.score.beat_starts_quarters()) - len(found)), (0, 0)], "edge"
    )


def _accuracy_figures(tests: list[Piece]) -> list[Figure]:
    ours: Answers = {}
    bare: Answers = {}
    tunes: Answers = {}
    for fold in _FOLDS:
        weights = fit([piece for piece in labelled_pieces() if piece.composer not in fold])
        for piece in (each for each in tests if each.composer in fold):
            ours[piece] = _network(weights, piece.score)
            bare[piece] = _network(weights, without_signature(piece.score))
            tunes[piece] = _tune_alone(weights, piece)
    home = {piece: _as_labels(key_class(piece.score.key), piece.score) for piece in tests}
    commonest = {piece: _commonest_key(piece) for piece in tests}
    centroids = {piece: _nearest_centroid(piece.score) for piece in tests}
    key_settings = list(product((0.5, 1, 2, 4, 8), (0, 0.03, 0.06, 0.1, 0.2)))
    profiles = _tuned(_profile_keys, key_settings, _KEY, tests)
    costs = (0, 0.05, 0.1, 0.2, 0.3, 0.5)
    templates = _tuned(_template_chords, list(product(costs, [0])), _ROOT, tests)
    with_bass = _tuned(_template_chords, list(product(costs, (0.03, 0.1, 0.2))), _ROOT, tests)

    def our_rows(columns: list[int]) -> list[Row]:
        return [
            Row("Ours", _percent(ours, columns)),
            Row("Ours, with no key signature, as in MIDI", _percent(bare, columns)),
            Row("Ours, from the top line alone", _percent(tunes, columns)),
        ]

    def by_composer(columns: list[int], name: str, baseline: Answers) -> list[Row]:
        return [
            row
            for composer in (each for fold in _FOLDS for each in fold)
            for row in (
                Row(f"{composer}, ours", _percent(ours, columns, composer)),
                Row(f"{composer}, {name}", _percent(baseline, columns, composer), "control"),
            )
        ]

    beats = sum(int((p.labels_by_beat(p.score)[:, 1] != UNKNOWN).sum()) for p in tests)
    return [
        Figure(
            "Local keys found",
            "% of beats",
            [
                *our_rows(_KEY),
                Row("Key profiles, smoothed alike", _percent(profiles, _KEY), "control"),
                Row("Always the home key that we find", _percent(home, _KEY), "control"),
                Row("Always the analysts' commonest key", _percent(commonest, _KEY), "control"),
                Row("The nearest word2vec centroid", _percent(centroids, _KEY), "control"),
                *by_composer(_KEY, "the home key", home),
            ],
            f"{beats:,} sounding beats of {len(tests)} piano pieces, against the DCML analysts' "
            "label at the start of each beat. One network is trained without Chopin and Debussy, "
            "and one without Schumann and Medtner, and none of the four was used to choose a "
            "setting. Krumhansl and Kessler's profiles get the same Viterbi decoding and lean to "
            f"the home key, with both amounts tuned on {_TUNING}.",
            "The network that ships is trained in the same way on all the composers. The home-key "
            "finder, which is one of its inputs and a baseline, was fitted on music that includes "
            "these pieces. Analysts differ on where a tonicization becomes a new key.",
        ),
        Figure(
            "Chord roots found",
            "% of beats",
            [
                *our_rows(_ROOT),
                Row("Chord templates, smoothed alike", _percent(templates, _ROOT), "control"),
                Row("The same, favouring the bass", _percent(with_bass, _ROOT), "control"),
                *by_composer(_ROOT, "templates with the bass", with_bass),
            ],
            "The same beats and networks. Templates of three triads and three sevenths are matched "
            "to the time for which each pitch class sounds, and get the same Viterbi decoding, "
            f"tuned on {_TUNING}.",
            "A cadential six-four has the dominant's root, as these analysts write it, and an "
            "augmented sixth has the lowered sixth degree's.",
        ),
        Figure(
            "Whole chords and numerals found",
            "% of beats",
            [
                Row("Root and quality, ours", _percent(ours, _CHORD)),
                Row("Root and quality, templates", _percent(with_bass, _CHORD), "control"),
                Row("Key, root, quality and bass, ours", _percent(ours, _ALL)),
            ],
            "The same beats and networks. The last row is all that a Roman numeral states.",
        ),
    ]


def _input_figures(tests: list[Piece]) -> list[Figure]:
    unseen = {_TUNING, *(piece.composer for piece in tests)}
    much = [piece for piece in labelled_pieces() if piece.composer not in unseen]
    random = np.random.default_rng(0)
    draws = [random.choice(len(much), _LITTLE_PIECES, replace=False) for _ in range(_LITTLE_DRAWS)]
    amounts = {
        f"{len(much)} pieces": (_MUCH_STEPS, [much]),
        f"{_LITTLE_PIECES} pieces": (_LITTLE_STEPS, [[much[i] for i in each] for each in draws]),
    }
    keys, roots = [], []
    for (amount, (steps, sets)), (name, inputs) in product(amounts.items(), _INPUTS.items()):
        scores = []
        for seed, pieces in enumerate(sets):
            weights = fit(pieces, steps=steps, inputs=inputs, seed=seed)
            found = {
                p: decode(logits_by_window(inputs(p.score), weights), p.score, favour_home=False)
                for p in tests
            }
            scores.append((_percent(found, _KEY), _percent(found, _ROOT)))
        key, root = np.mean(scores, axis=0).round(1).tolist()
        row = partial(
            Row, f"{amount}: {name}", kind="ours" if inputs is BeatFeatures else "control"
        )
        keys.append(row(key))
        roots.append(row(root))
    method = (
        "The same network, trained briefly on Mozart, Beethoven and Bach, and tested on Chopin, "
        "Debussy, Schumann and Medtner. The first two inputs hold the same slices and nothing "
        f"else. The third is what ships. With {_LITTLE_PIECES} pieces, each figure is the mean of "
        f"{_LITTLE_DRAWS} random draws."
    )
    caveat = (
        "With all the pieces there is one run of each, so a point's difference means little. The "
        "vectors were learned without labels, from music that includes songs by the test composers."
    )
    return [
        Figure("Local keys from word2vec or pitch classes", "% of beats", keys, method, caveat),
        Figure("Chord roots from word2vec or pitch classes", "% of beats", roots, "The same runs."),
    ]


def _speed_figure(tests: list[Piece]) -> Figure:
    longest = max((piece.score for piece in tests), key=lambda score: score.length_in_beats)
    edges = beat_edges_quarters(longest)
    opening = longest.until(edges[500])

    def repeated(times: int) -> Score:
        columns = {name: np.tile(each, times) for name, each in opening.columns().items()}
        columns["onset_quarters"] += edges[500] * np.arange(times).repeat(len(opening))
        return replace(opening, **columns, bar_runs=opening.bar_runs[:1])  # type: ignore[arg-type]

    def milliseconds(score: Score) -> float:
        start = time.process_time()
        analyse_harmony(score)
        return 1000 * (time.process_time() - start)

    rows = []
    for score in map(repeated, (2, 20, 200)):
        beats = len(score.beat_starts_quarters())
        best = min(milliseconds(score) for _ in range(3 if beats < 50_000 else 1))
        rows.append(Row(f"{beats:,} beats", round(1000 * best / beats)))
    method = "CPU time of analyse_harmony on a piano piece's opening, repeated, once it is read."
    return Figure("Time to analyse", "ms for each 1,000 beats", rows, method)


def run() -> list[Figure]:
    tests = [p for p in labelled_pieces() if any(p.composer in fold for fold in _FOLDS)]
    return [*_accuracy_figures(tests), *_input_figures(tests), _speed_figure(tests)]
