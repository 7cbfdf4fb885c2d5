from dataclasses import replace

import numpy as np
import pytest

from musiclib.corpus.builtin import builtin_set
from musiclib.errors import MusiclibError
from musiclib.generation.repertoire import Repertoire
from musiclib.models import evaluation
from musiclib.models.evaluation import evaluate
from musiclib.models.folds import twin_groups
from musiclib.models.information import pitch_surprise
from musiclib.models.line import Line
from musiclib.models.protocol import model_class
from musiclib.models.registry import MELODY_MODELS, MODELS
from musiclib.score.io.batch import read_scores
from musiclib.score.model import Score
from musiclib.score.theory import Key


def test_the_plain_model_that_is_measured_is_the_one_that_composes():
    songs = [each.in_c() for each in builtin_set("nursery")[:30]]
    songs = [each for each in songs if 63 < np.median(each.pitch) < 75][:5]
    alphabet = np.unique(np.concatenate([each.pitch for each in songs]))
    bits = []
    for song in songs:
        others = Repertoire([each for each in songs if each is not song])
        model, line = others.fitted("plain").model, Line.of_melody(song)
        bits += pitch_surprise(model, line, order=3, alphabet=alphabet).bits.tolist()
    assert evaluate(songs, model="plain", order=3).pitch_bits == pytest.approx(np.mean(bits))


@pytest.mark.parametrize("model", MELODY_MODELS)
@pytest.mark.parametrize("strict", [True, False])
def test_only_the_strict_protocol_hides_the_ending_that_gives_the_key(model, strict, monkeypatch):
    """Two tunes start alike, and end in different keys and registers."""
    start = [67, 69, 71, 72, 74, 72, 71, 69]
    endings = [67, 71, 74, 66, 69, 62, 66, 67] * 4, [81, 84, 88, 80, 83, 76, 80, 81] * 4
    every_pitch = Score.from_notes((at, 1, 55 + at) for at in range(36))
    seen = []

    def recorded(model, line, **options):
        surprise = pitch_surprise(model, line, **options)
        if line.symbol[: len(start)].tolist() == start:
            seen.append(surprise.distributions[: len(start) + 1])
        return surprise

    monkeypatch.setattr(evaluation, "pitch_surprise", recorded)
    for ending in endings:
        tune = Score.from_notes((at, 1, pitch) for at, pitch in enumerate(start + ending))
        pieces = [tune, every_pitch, *builtin_set("nursery")[:2]]
        evaluate(pieces, model=model, order=3, strict=strict)
    assert np.allclose(*seen, atol=1e-5) == strict


@pytest.mark.parametrize("model", MELODY_MODELS)
@pytest.mark.parametrize("folds", [2, 8])
def test_a_folds_model_learns_nothing_from_that_fold(model, folds):
    """Its pieces are played backwards, which keeps the alphabet. Only other folds notice."""
    lines = [Line.of_melody(each)[:30] for each in builtin_set("nursery")[:8]]
    tests = [list(range(at, 8, folds)) for at in range(folds)]
    changed = [
        replace(each, symbol=each.symbol[::-1]) if at in tests[0] else each
        for at, each in enumerate(lines)
    ]

    def predictions(training):
        fits = model_class(MODELS[model]).fit_folds(training, tests, max_order=3)
        return [
            each.predict_symbols(lines[0], order=3, alphabet=np.arange(50, 90)) for each in fits
        ]

    pairs = zip(predictions(lines), predictions(changed), strict=True)
    assert [np.allclose(*each, atol=1e-6) for each in pairs] == [True] + [False] * (folds - 1)


def test_twins_share_a_group_whatever_their_key_and_repeated_notes():
    first, second = (each.pitch for each in builtin_set("jigs")[:2])
    varied = np.repeat(first[: len(first) // 2], 2) + 5
    assert twin_groups([first, second, varied]) == [[0, 2], [1]]


def test_the_strict_protocol_gains_nothing_from_twins():
    songs = builtin_set("jigs")[:4]
    doubled = [*songs, *(replace(each, title="Again") for each in songs)]
    loose, strict = (evaluate(doubled, model="plain", order=8, strict=s) for s in (False, True))
    assert loose.pitch_bits < 1 < 2.5 < strict.pitch_bits
    with pytest.raises(MusiclibError, match="one tune"):
        evaluate(doubled[::4], strict=True)


@pytest.mark.parametrize("model", MELODY_MODELS)
def test_random_pitches_score_close_to_chance(model):
    random = np.random.default_rng(5)
    noise = [
        Score.from_notes((at, 1, pitch) for at, pitch in enumerate(random.integers(60, 72, 40)))
        for _ in range(40)
    ]
    most = 0.5 if model == "neural" else 0.15  # a few tunes cannot make it forget folk music
    assert -0.07 < evaluate(noise, model=model, folds=4).pitch_bits - np.log2(12) < most


def test_the_chorales_are_predicted_better_than_by_idyom(data):
    scores = read_scores([data / "chorales185"])
    best, plain = evaluate(scores), evaluate(scores, model="plain")
    assert best.notes == plain.notes == 9227
    assert best.pitch_bits < 1.70
    assert plain.pitch_bits < 2.25


def test_the_order_governs_both_models():
    songs = builtin_set("nursery")[:30]
    for model in MELODY_MODELS:
        low, high = (evaluate(songs, model=model, order=each, folds=2) for each in (0, 1))
        assert high.pitch_bits < low.pitch_bits - 0.03


@pytest.mark.parametrize("model", MELODY_MODELS)
@pytest.mark.parametrize("pitches", [(60, 60), (0, 127)])
def test_two_pieces_of_one_note_are_enough(model, pitches):
    found = evaluate([Score.from_notes([(0, 1, each)], key=Key()) for each in pitches], model=model)
    assert (found.notes, found.folds) == (2, 2)
    assert found.chance_bits <= found.pitch_bits + 1e-6 < 4


@pytest.mark.parametrize(
    ("pieces", "options", "cause"),
    [
        (1, {}, "two pieces"),
        (3, {"folds": 1}, "2 folds"),
        (3, {"order": 13}, "0 to 12"),
        (3, {"model": "chords"}, "viewpoints, plain or neural"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(pieces, options, cause):
    with pytest.raises(MusiclibError, match=cause):
        evaluate(builtin_set("nursery")[:pieces], **options)
