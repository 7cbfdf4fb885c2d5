from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from musiclib import Meter, Score
from musiclib.harmony.names import chord, parse_chord
from musiclib.harmony.realization import chord_score, revoiced
from musiclib.harmony.slices import beat_slices

twelfths = st.integers(0, 150).map(lambda count: Fraction(count, 12))
notes = st.lists(
    st.tuples(twelfths, twelfths.filter(bool), st.integers(0, 127)), min_size=1, max_size=30
)
meters = st.sampled_from([Meter(4, 4), Meter(6, 8), Meter(3, 8), Meter(2, 2), Meter(12, 16)])


def test_a_chord_is_played_over_its_root():
    slices = [parse_chord(name) for name in ("G7", "F#m", "Bb")]
    score = chord_score(slices, quarters=1)
    assert beat_slices(score).tolist() == slices
    basses = [score.pitch[score.onset_quarters == beat].min() % 12 for beat in range(3)]
    assert basses == [chord(each).root for each in slices] == [7, 6, 10]


@given(notes, meters, st.integers(0, 1000))
def test_revoicing_sounds_exactly_the_new_slices(rows, meter, seed):
    score = Score.from_notes(rows, meter=meter)
    before = beat_slices(score)
    after = np.random.default_rng(seed).integers(1, 4096, len(before)) * (before > 0)
    new = revoiced(score, after)
    assert beat_slices(new).tolist() == after.tolist()
    assert 0 <= new.pitch.min() <= new.pitch.max() <= 127


@given(notes)
def test_revoicing_to_the_same_slices_changes_nothing(rows):
    score = Score.from_notes(set(rows))
    same = revoiced(score, beat_slices(score))
    assert sorted(np.round(same.notes(), 6).tolist()) == sorted(np.round(score.notes(), 6).tolist())


def test_common_tones_are_held_and_the_rest_move_by_the_least():
    c_major = Score.from_notes([(0, 2, 48), (0, 2, 64), (0, 2, 67)])
    moved = revoiced(c_major, np.array([parse_chord("C"), parse_chord("Am")]))
    assert moved.notes() == [(0, 2, 48), (0, 2, 64), (0, 1, 67), (1, 1, 69)]
