import pytest

from musiclib import MusiclibError
from musiclib.harmony.names import chord, chord_name, exact_chords, parse_chord
from musiclib.harmony.slices import pitch_classes, word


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


@pytest.mark.parametrize("number", [-1, 4096])
def test_a_number_that_is_no_slice_is_refused(number):
    with pytest.raises(MusiclibError, match="is not a slice"):
        chord_name(number)
