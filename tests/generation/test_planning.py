import numpy as np
import pytest

from musiclib.corpus.builtin import builtin_set
from musiclib.generation.compose import compose
from musiclib.generation.copying import separate_runs
from musiclib.generation.events import events_of
from musiclib.generation.explain import explain
from musiclib.generation.grid import Grid
from musiclib.generation.planning.guide import Guide
from musiclib.generation.planning.repeats import Repeat, find_repeats
from musiclib.generation.recipe import Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.typed import parse_notes
from musiclib.score.model import Score
from musiclib.score.theory import Meter


@pytest.fixture(scope="module")
def jigs():
    return Repertoire(builtin_set("jigs")[:40])


def tunes(repertoire, count=10, **settings):
    return [compose(repertoire, Recipe(**settings, seed=seed)) for seed in range(count)]


def bar(score, number):
    start = score.pickup_quarters + (number - 1) * score.meter.bar_quarters
    notes = [(onset - start, length, pitch) for onset, length, pitch in score.notes()]
    return [note for note in notes if 0 <= note[0] < score.meter.bar_quarters]


def test_repeats_are_found_exactly_in_sequence_and_in_rhythm():
    motif, higher = "C4:1/2 D:1/2 E F G", "D4:1/2 E:1/2 F G A"
    tune = parse_notes(f"{motif} | {higher} | {motif} | B4:1/2 G:1/2 C5 E4 D | C:4")
    shape = Guide(events_of(tune, 0, 960, 0), np.zeros(5, int))
    assert find_repeats(shape, Grid(Meter(), 5, "major")) == [
        Repeat(192, 384, 192, 1),
        Repeat(384, 576, 384, 0),
        Repeat(576, 768, 192, None),
    ]


def test_jigs_have_pickups_returning_bars_and_a_dance_tempo(jigs):
    scores = [each.score for each in tunes(jigs, 20, bars=8)]
    assert {(each.length_quarters, each.tempo_bpm) for each in scores} == {(24, 165)}
    assert sum(each.pickup_quarters > 0 for each in scores) >= 12
    assert sum(bar(each, 5) == bar(each, 1) for each in scores) >= 10


def test_order_0_wanders_and_the_plain_model_is_unaided(jigs):
    def mean_leap(group):
        return np.mean([np.abs(np.diff(each.score.pitch)).mean() for each in group])

    lowest, usual, plain = (
        tunes(jigs, 20, bars=8, **s) for s in ({"order": 0}, {}, {"model": "plain"})
    )
    assert mean_leap(lowest) > 1.1 * mean_leap(usual)
    assert not any(each.phrases for each in lowest + plain)
    assert not any(each.score.pickup_quarters or each.template is not None for each in plain)
    assert [each.template for each in lowest] == [each.template for each in usual]


@pytest.mark.parametrize("model", ["viewpoints", "plain"])
def test_a_chosen_form_is_what_is_played(jigs, model):
    for tune in tunes(jigs, 4, model=model, form="AA'BA'"):
        score = tune.score
        assert [each.label for each in tune.phrases] == ["A", "A'", "B", "A'"]
        assert bar(score, 1) == bar(score, 5) == bar(score, 13) != bar(score, 9)
        assert bar(score, 7) == bar(score, 15)
        assert bar(score, 3) + bar(score, 4) != bar(score, 7) + bar(score, 8)
        first = int(tune.events.onset.searchsorted(4 * 144 + tune.plan.grid.pickup))
        assert "back from bar 1" in explain(tune, first).reason


def test_syncopation_mode_and_tempo_are_those_of_the_training_music():
    notes = parse_notes(
        "A4:1/2 C D:1/2 E:3/2 F#:1/2 | G:1/2 F# E:1/2 D:2 | " * 2 + "C:1/2 B G:1/2 A:2 | A:4"
    )
    song = Score.from_notes(notes.notes(), key="A minor", tempo_bpm=132)
    scores = [each.score for each in tunes(Repertoire(song), 5, bars=8)]
    onset, length, pitch = np.concatenate([each.notes() for each in scores]).T
    assert np.mean((onset % 1 > 0) & (onset % 1 + length > 1)) > 0.08
    assert np.sum(pitch % 12 == 6) > np.sum(pitch % 12 == 5) == 0
    assert {each.tempo_bpm for each in scores} == {132}


def test_a_users_opening_comes_back(jigs):
    group = tunes(jigs, 6, opening="G4:1/2 C5:1/2 E:1/2 G:1 E:1/2", key="C", bars=8)
    assert sum(any(bar(t.score, n) == bar(t.score, 1) for n in (3, 5)) for t in group) >= 3


def test_a_blend_is_heard_to_come_from_each_tune():
    repertoire = Repertoire(builtin_set("famous")[:3])
    quoted = [
        {run.piece for run in separate_runs(t.runs, shortest=5)} for t in tunes(repertoire, 6)
    ]
    assert np.mean(list(map(len, quoted))) >= 2
