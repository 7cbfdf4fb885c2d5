from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from musiclib import Meter, Score
from musiclib.harmony.slices import beat_slices, slice_of, transposed, word
from musiclib.score.model import BarRun

twelfths = st.integers(0, 150).map(lambda count: Fraction(count, 12))
notes = st.lists(
    st.tuples(twelfths, twelfths.filter(bool), st.integers(0, 127)), min_size=1, max_size=30
)
meters = st.sampled_from([Meter(4, 4), Meter(6, 8), Meter(3, 8), Meter(2, 2), Meter(12, 16)])


def words(score):
    return [word(each) for each in beat_slices(score)]


def test_a_note_that_ends_on_a_beat_is_not_in_the_next():
    assert words(Score.from_notes([(0, 1, 60), (1, 1.25, 62), (4, 1, 64)])) == [
        *("0", "2", "2", "", "4")
    ]


def test_a_midi_tick_past_the_beat_does_not_count():
    assert words(Score.from_notes([(0, 1 + 1 / 480, 60), (1 - 1 / 480, 1, 62)])) == ["0", "2"]


def test_the_beat_is_dotted_in_six_eight():
    eighths = [(index / 2, 0.5, pitch) for index, pitch in enumerate([60, 64, 67, 62, 65, 69])]
    assert words(Score.from_notes(eighths, meter=Meter(6, 8))) == ["0.4.7", "2.5.9"]
    assert words(Score.from_notes(eighths, meter=Meter(3, 4))) == ["0.4", "2.7", "5.9"]


def test_beats_follow_a_pickup_and_a_change_of_meter():
    tune = Score.from_notes([(0, 0.5, 67), (0.5, 2, 60), (2.5, 1.5, 62), (4, 1.5, 64)])
    runs = (BarRun(-1.5, Meter(2, 4)), BarRun(2.5, Meter(6, 8)))
    assert words(Score(**vars(tune) | {"bar_runs": runs})) == ["7", "0", "0", "2", "4"]


@given(notes, meters)
def test_slices_agree_with_exact_arithmetic(rows, meter):
    beat = Fraction(meter.beat_quarters)
    count = -(-max(onset + duration for onset, duration, _ in rows) // beat)
    expected = [
        slice_of(
            pitch for at, length, pitch in rows if at < (n + 1) * beat and at + length > n * beat
        )
        for n in range(count)
    ]
    assert beat_slices(Score.from_notes(rows, meter=meter)).tolist() == expected


@given(notes, st.integers(-20, 20))
def test_transposing_slices_is_transposing_notes(rows, semitones):
    score = Score.from_notes(rows)
    moved = beat_slices(score.transposed(semitones))
    assert moved.tolist() == transposed(beat_slices(score), semitones).tolist()
