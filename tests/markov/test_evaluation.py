from dataclasses import replace

import numpy as np
import pytest

from musiclib.corpus.builtin import builtin_set
from musiclib.errors import MusiclibError
from musiclib.markov.evaluation import evaluate
from musiclib.markov.line import Line
from musiclib.markov.mixer import Mixer, shipped_mixer
from musiclib.markov.panel import PITCH_PANEL, RHYTHM_PANEL, Evidence, Opinions
from musiclib.score.io.batch import read_scores
from musiclib.score.model import Score
from musiclib.score.theory import Key

ALPHABET = np.arange(40, 100)


def consult(panel, table, line, notes, alphabet=ALPHABET):
    return panel.consult(table, panel.evidence(line), notes, 12, alphabet).log_odds


def learned(panel, lines):
    return panel.count(Evidence.join([panel.evidence(each) for each in lines]), 12)


@pytest.mark.parametrize("piece", range(3))
def test_a_pitch_is_predicted_without_itself_or_anything_later(chorales, piece):
    table = learned(PITCH_PANEL, chorales.melody_lines[3:20])
    line = chorales.melody_lines[piece].without_rests()
    whole = consult(PITCH_PANEL, table, line, slice(0, len(line)))
    for note in range(len(line)):
        cut_off = replace(line[: note + 1], sound=np.append(line.sound[:note], 41))
        alone = consult(PITCH_PANEL, table, cut_off, slice(note, note + 1))
        np.testing.assert_allclose(alone[0], whole[note], atol=1e-4)


def test_a_length_is_predicted_without_itself_or_anything_later(chorales):
    table, line = learned(RHYTHM_PANEL, chorales.melody_lines[1:20]), chorales.melody_lines[0]
    alphabet = np.arange(0, 400, 24)
    whole = consult(RHYTHM_PANEL, table, line, slice(0, len(line)), alphabet)
    for at in range(len(line)):
        cut_off = replace(
            line[: at + 1],
            length=np.append(line.length[:at], 0),
            sound=np.append(line.sound[:at], -1),
        )
        alone = consult(RHYTHM_PANEL, table, cut_off, slice(at, at + 1), alphabet)
        np.testing.assert_allclose(alone[0], whole[at], atol=1e-4)


def test_a_long_piece_gives_the_same_opinions_in_blocks():
    pitches = np.random.default_rng(0).integers(60, 64, 500)
    line = Line.of_melody(Score.from_notes((at, 1, pitch) for at, pitch in enumerate(pitches)))
    table = learned(PITCH_PANEL, [line[:50]])
    blocks = [
        consult(PITCH_PANEL, table, line, each) for each in PITCH_PANEL.evidence(line).blocks()
    ]
    whole = consult(PITCH_PANEL, table, line, slice(0, 500))
    np.testing.assert_allclose(np.concatenate(blocks), whole, atol=1e-4)


def test_the_mixer_follows_the_true_gradient():
    random = np.random.default_rng(0)
    shipped = shipped_mixer("rhythm")
    weights = type(shipped.weights)(*(each.astype(float) for each in shipped.weights))
    mixer, memories = Mixer(weights, shipped.usual_confidence), len(weights.memory)
    opinions = Opinions(random.normal(size=(6, memories, 5)), random.random((6, memories, 3)))
    came = random.integers(5, size=6)
    for weight, gradient in zip(weights, mixer.gradients(opinions, came), strict=True):
        nudge = 1e-7 * random.normal(size=weight.shape)
        before = mixer.surprise(opinions, came).mean()
        weight += nudge
        change = (mixer.surprise(opinions, came).mean() - before) * np.log(2)
        assert change == pytest.approx((gradient * nudge).sum(), rel=1e-3)


@pytest.mark.parametrize("model", ["plain", "viewpoints"])
def test_random_pitches_score_close_to_chance(model):
    random = np.random.default_rng(5)
    noise = [
        Score.from_notes((at, 1, pitch) for at, pitch in enumerate(random.integers(60, 72, 40)))
        for _ in range(40)
    ]
    assert -0.07 < evaluate(noise, model=model, folds=4).pitch_bits - np.log2(12) < 0.15


def test_the_chorales_are_predicted_better_than_by_idyom(data):
    scores = read_scores([data / "chorales185"])
    best, plain = evaluate(scores), evaluate(scores, model="plain")
    assert best.notes == plain.notes == 9227
    assert best.pitch_bits < 1.70
    assert plain.pitch_bits < 2.45


def test_the_order_governs_both_models():
    songs = builtin_set("nursery")[:20]
    for model in ("plain", "viewpoints"):
        low, high = (evaluate(songs, model=model, order=each, folds=2) for each in (0, 4))
        assert high.pitch_bits < low.pitch_bits - 0.03


@pytest.mark.parametrize("model", ["plain", "viewpoints"])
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
        (3, {"model": "chords"}, "viewpoints or plain"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(pieces, options, cause):
    with pytest.raises(MusiclibError, match=cause):
        evaluate(builtin_set("nursery")[:pieces], **options)
