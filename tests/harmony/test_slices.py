from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musiclib import Meter, MusiclibError, Score
from musiclib.harmony.names import chord, chord_name, exact_chords, parse_chord
from musiclib.harmony.slices import beat_slices, pitch_classes, slice_of, transposed, word
from musiclib.harmony.voicing import chord_score, revoiced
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


def test_every_name_and_word_reads_back_as_its_slice():
    for slice_ in range(1, 4096):
        assert parse_chord(chord_name(slice_)) == parse_chord(word(slice_)) == slice_


@pytest.mark.parametrize(
    ("text", "name"),
    [("C E G", "C"), ("Gb", "F#"), ("2.5.7.11", "G7"), ("C D E G", "C+D"), ("C G", "(C G)")],
)
def test_names(text, name):
    assert chord_name(parse_chord(text)) == name


@pytest.mark.parametrize(
    ("name", "notes"),
    [
        ("E", "E G# B"),
        ("Db", "Db F Ab"),
        ("G#m", "G# B D#"),
        ("F#dim7", "F# A C Eb"),
        ("(E G#)", "E G#"),
    ],
)
def test_notes_are_spelled_as_in_the_chord(name, notes):
    named = chord(parse_chord(name))
    assert (named.name, named.notes) == (name, notes)


@pytest.mark.parametrize("text", ["", "H", "0.12", "Cmaj13", "C+"])
def test_what_is_no_chord_is_refused(text):
    with pytest.raises(MusiclibError, match="is not a chord"):
        parse_chord(text)


def test_qualities_agree_with_music21():
    from music21.chord import Chord

    forte = {
        "major": "3-11B",
        "minor": "3-11A",
        "diminished": "3-10",
        "augmented": "3-12",
        "suspended": "3-9",
        "dominant seventh": "4-27B",
        "half-diminished seventh": "4-27A",
        "minor seventh": "4-26",
        "major seventh": "4-20",
        "diminished seventh": "4-28",
    }
    for slice_, named in exact_chords().items():
        assert Chord(pitch_classes(slice_)).forteClassTn == forte[named.quality]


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
