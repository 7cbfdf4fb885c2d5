from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from musiclib.corpus.builtin import builtin_piece, builtin_set
from musiclib.errors import MusiclibError
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.typed import parse_notes
from musiclib.generation.vary import vary
from musiclib.score.model import BarRun, Score
from musiclib.score.theory import Meter
from tests.generation.test_compose import LENGTHS, pieces


@pytest.fixture(scope="module")
def songs():
    return Repertoire(builtin_set("nursery")[:40])


def outside(score, start, stop):
    return [note for note in score.notes() if not start - 1e-6 < note[0] < stop - 1e-6]


@settings(max_examples=80)
@given(
    pieces(LENGTHS[:-1]),
    st.integers(1, 5),
    st.integers(1, 3),
    st.sampled_from(["viewpoints", "plain"]),
    st.sampled_from([0, 4]),
)
def test_any_tune_changes_only_in_those_bars(songs, tune, first, count, model, order):
    varied = vary(songs, tune, range(first, first + count), model=model, order=order)
    bar = tune.meter.bar_quarters
    start = tune.pickup_quarters + (first - 1) * bar
    assert outside(varied, start, start + count * bar) == outside(tune, start, start + count * bar)
    new = set(varied.notes()) - set(tune.notes())
    assert all(onset + length <= start + count * bar + 1e-6 for onset, length, _ in new)
    assert all(0 <= pitch <= 127 for *_, pitch in new)
    assert varied.bar_runs == tune.bar_runs


@pytest.mark.parametrize("model", ["viewpoints", "plain"])
def test_new_bars_lead_into_whichever_note_follows(songs, model):
    def approaches(after):
        notes = parse_notes(f"C4 E G C5 | G4:4 | r:8 | {after}:2 G4:2 | C4:4")
        tune = replace(notes, known_key=songs.scores[0].in_c().key)
        varied = (vary(songs, tune, "3-4", model=model, seed=seed) for seed in range(8))
        return np.mean([each.pitch[-4] for each in varied])

    assert approaches("C5") - approaches("C4") > 4


def test_each_seed_gives_other_bars_than_the_old(songs):
    tune = builtin_set("jigs")[0].first_bars(9)
    versions = {tuple(vary(songs, tune, "3", seed=seed).notes()) for seed in range(4)}
    assert len(versions - {tuple(tune.notes())}) == 4


def test_a_phrase_still_ends_on_its_long_note(songs):
    ode = builtin_set("famous")[0]
    for seed in range(3):
        assert (14, 2) in [note[:2] for note in vary(songs, ode, "3-4", seed=seed).notes()]


def test_bars_past_the_end_close_the_tune_and_give_up_its_pickup(songs):
    notes = parse_notes("D4 G A B C5:2 B4").notes()
    tune = Score.from_notes(notes, meter="3/4", pickup_quarters=1, key="G major")
    varied = vary(songs, tune, "3-8")
    assert varied.notes()[: len(tune)] == tune.notes()
    assert (varied.length_quarters, varied.pitch[-1] % 12) == (24, 7)


def test_an_empty_tune_is_filled_in_its_key_and_meter(songs):
    varied = vary(songs, Score.from_notes([], meter="6/8", key="E minor"), "1-4")
    assert (varied.length_quarters, varied.pitch[-1] % 12) == (12, 4)


def test_bars_in_two_meters_are_both_filled(songs):
    runs = BarRun(0, Meter(4, 4)), BarRun(8, Meter(3, 4))
    tune = replace(parse_notes("C4 D E F | r:7 | D E D | C:3"), bar_runs=runs)
    varied = vary(songs, tune, "2-3")
    assert outside(varied, 4, 11) == tune.notes()
    assert {4, 8} <= set(varied.onset_quarters)


def test_only_the_melody_of_a_chorale_changes(songs):
    chorale = builtin_piece("Bach: Chorale, BWV 66.6")
    varied = vary(songs, chorale, "3-4")
    same = [varied.only_part(at).notes() == chorale.only_part(at).notes() for at in range(4)]
    assert same == [False, True, True, True]


@pytest.mark.parametrize("bars", ["", "4-3", "x", "0", "1-5000", "99999", range(1, 5, 2)])
def test_bars_that_make_no_sense_are_refused(songs, bars):
    with pytest.raises(MusiclibError, match=r"[Bb]ar"):
        vary(songs, parse_notes("C4 D E F"), bars)


def test_a_continuation_answers_the_tune_rather_than_repeating_it(chorales):
    tune = parse_notes("C4 E G:3/2 A:1/2 | G E C5:2 | A4 C5:1/2 A4:1/2 G E | F:1/2 E:1/2 D C:2")
    third_bar = [(onset + 16, *rest) for onset, *rest in tune.notes() if 8 <= onset < 12]
    takes = [vary(chorales, tune, "5-8", seed=seed).notes() for seed in range(12)]
    assert sum(set(third_bar) <= set(each) for each in takes) <= 3
