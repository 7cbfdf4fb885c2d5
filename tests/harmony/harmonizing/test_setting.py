from dataclasses import replace
from itertools import islice

import music21
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.part_writing import out_of_range, parallels, sounding, summary
from musiclib.corpus.builtin import builtin_piece
from musiclib.errors import MusiclibError
from musiclib.harmony.harmonizing import TEXTURES, harmonize
from musiclib.score.melody import melody
from musiclib.score.model import KeySignature, Score
from training.folk_songs import folk_songs


def tune(pitches, key="C major", **options):
    notes = [(at, 1, pitch) for at, pitch in enumerate(pitches) if pitch]
    return Score.from_notes(notes, key=key, **options)


ODE = tune([64, 64, 65, 67, 67, 65, 64, 62, 60, 60, 62, 64, 64, 62, 60])


def test_folk_songs_are_set_as_a_textbook_asks():
    songs = list(islice(folk_songs("essenFolksong/lux.abc"), 10))
    counts = summary([harmonize(song).score for song in songs])
    assert counts["parallels"] <= 0.02
    assert counts["chords"] >= 85
    assert counts["kinds"] >= 8
    assert counts["cadences"] >= 70
    assert counts["outside"] == 0


def test_the_count_of_parallels_sees_them():
    organum = Score.from_notes([(at, 1, 60 + 2 * at + up) for at in range(3) for up in (0, 7)])
    assert parallels(replace(organum, part=np.array([1, 0] * 3), part_names=("a", "b"))) == 2


def test_music21_finds_no_parallels_and_the_same_roots():
    setting = harmonize(ODE)
    stream = setting.score.to_music21()
    quartets = music21.voiceLeading.iterateAllVoiceLeadingQuartets(stream)
    assert not any(each.parallelFifth() or each.parallelUnisonOrOctave() for each in quartets)
    for placed in setting.chords:
        if "(" not in placed.chord.numeral:
            numeral = music21.roman.RomanNumeral(placed.chord.numeral, "C")
            bass = sounding(setting.score, np.array([placed.onset_quarters]))[0, 3]
            assert numeral.bass().pitchClass == bass % 12


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 0, 0, 0.5, 5]),
            st.sampled_from([0.125, 0.25, 1 / 3, 0.5, 1, 1.5, 7]),
            st.integers(-9, 9),
        ),
        min_size=1,
        max_size=16,
    ),
    st.integers(30, 100),
    st.sampled_from(["4/4", "3/4", "6/8", "2/2", "3/8", "7/8", "9/16", "1/4"]),
    st.sampled_from([0, 0.25, 0.5]),
    st.sampled_from(list(TEXTURES)),
)
def test_any_tune_is_kept_whole_over_voices_in_range(rows, middle, meter, pickup, texture):
    ends = np.cumsum([rest + length for rest, length, _ in rows])
    notes = [(end - row[1], row[1], middle + row[2]) for end, row in zip(ends, rows, strict=True)]
    source = Score.from_notes(notes, meter=meter, pickup_quarters=pickup)
    score = harmonize(source, texture=texture).score
    assert score.only_part(0).notes() == source.notes()
    assert set(score.part) == set(range(len(score.part_names)))
    assert score.duration_quarters.min() > 0
    assert score.length_quarters == pytest.approx(source.length_quarters)
    if texture == "chorale":
        assert out_of_range(score) == 0


@pytest.mark.parametrize("semitones", [-12, -3, 1, 6, 12, 24])
def test_every_key_and_octave_ends_on_a_perfect_cadence(semitones):
    setting = harmonize(ODE.transposed(semitones))
    assert [name.rstrip("7") for _, name in setting.numerals()[-2:]] == ["V", "I"]
    assert parallels(setting.score) == 0
    pitches = sounding(setting.score, np.arange(15.0))
    assert (pitches[:, 3] <= pitches[:, 0]).all()


def test_a_mixolydian_tune_keeps_its_seventh():
    modal = tune([67, 71, 74, 77, 76, 74, 77, 74, 72, 71, 69, 65, 67], key="G major")
    score = harmonize(modal).score
    assert 6 not in score.pitch % 12


PENTATONIC = [69, 72, 74, 76, 79, 76, 74, 72, 69, 67, 69, 72, 76, 74, 72, 74]


@pytest.mark.parametrize(
    ("close", "key", "symbol"),
    [([72, 69, 67], "C major", "G"), ([79, 76, 74], "C major", "Dm"), ([72, 69], "A minor", "Am")],
)
def test_a_pentatonic_tune_closes_on_its_last_note_without_accidentals(close, key, symbol):
    setting = harmonize(tune(PENTATONIC + close, key=key))
    assert setting.chords[-1].chord.symbol == symbol
    assert set(setting.score.pitch % 12) <= {0, 2, 4, 5, 7, 9, 11}


def test_a_new_signature_brings_a_new_key():
    twice = [*ODE.notes(), *((at + 16, length, p + 4) for at, length, p in ODE.notes())]
    signatures = KeySignature(0, 0), KeySignature(16, 4)
    setting = harmonize(replace(Score.from_notes(twice, key="C"), key_signatures=signatures))
    assert (str(setting.chords[-1].key), setting.chords[-1].chord.numeral) == ("E major", "I")


def test_seeds_repeat_and_differ_and_textures_share_their_chords():
    readings = [tuple(harmonize(ODE, seed=seed).numerals()) for seed in (1, 2, 3, 2)]
    assert len(set(readings)) == 3
    assert tuple(harmonize(ODE, seed=2, texture="accompaniment").numerals()) == readings[1]


@pytest.mark.parametrize(("pin", "symbol"), [("vi", "Am"), ("E7/G#", "E7/G#"), ("bII", "Db")])
def test_a_pin_is_obeyed_even_against_the_tune(pin, symbol):
    setting = harmonize(ODE, pins={6.5: pin})
    assert [(c.onset_quarters, c.chord.symbol) for c in setting.chords if c.is_pinned] == [
        (6, symbol)
    ]


def test_every_chord_that_is_offered_can_be_pinned():
    for other in harmonize(ODE.transposed(1)).chords[5].alternatives:
        pinned = harmonize(ODE.transposed(1), pins={5: other.symbol}).chords[5]
        assert pinned.chord.slice == other.slice


def test_a_piece_in_several_voices_has_its_melody_set():
    piece = builtin_piece("Bach: Chorale, BWV 66.6")
    assert harmonize(piece).score.only_part(0).notes() == melody(piece).notes()


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (Score.from_notes([]), {}, "no notes"),
        (ODE, {"pins": {0: "H9"}}, "not a chord"),
        (ODE, {"pins": {99: "V"}}, "silent"),
        (ODE, {"texture": "fugue"}, "chorale or accompaniment"),
        (ODE, {"seed": -1}, "negative"),
        (Score.from_notes([(0, 1e6, 60)]), {}, "limit"),
    ],
)
def test_bad_input_is_named(source, options, cause):
    with pytest.raises(MusiclibError, match=cause):
        harmonize(source, **options)
