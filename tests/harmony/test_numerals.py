from itertools import product

import pytest

from musiclib import Key
from musiclib.harmony.experiments.chords import NUMERALS, numeral_names, numeral_triads
from musiclib.harmony.names import chord_name, parse_chord
from musiclib.harmony.numerals import QUALITIES, chord_in_key, printed
from musiclib.score.theory import ALL_KEYS

MAJOR, MINOR, DOMINANT = "major", "minor", "dominant seventh"


def named(key, root, quality, inversion=0, following=None):
    following = following and (Key.parse(following[0]).tonic, following[1])
    chord = chord_in_key(
        Key.parse(root).tonic, quality, Key.parse(key), inversion=inversion, following=following
    )
    return chord.numeral, chord.symbol


@pytest.mark.parametrize(
    ("chord", "expected"),
    [
        (("C#m", "Ab", MAJOR), ("V", "G#")),
        (("G#m", "G", "diminished seventh"), ("viio7", "F##dim7")),
        (("C", "D", DOMINANT, 1), ("V65/V", "D7/F#")),
        (("C", "C", DOMINANT, 3), ("V42/IV", "C7/Bb")),
        (("C", "E", MAJOR), ("V/vi", "E")),
        (("C", "Db", "diminished seventh"), ("viio7/ii", "C#dim7")),
        (("C", "G#", MAJOR), ("bVI", "Ab")),
        (("C", "F", MINOR), ("iv", "Fm")),
        (("C", "F", DOMINANT), ("IV7", "F7")),
        (("C", "D", "half-diminished seventh", 1), ("iiø65", "Dm7b5/F")),
        (("C", "C", MAJOR, 0, ("F", MAJOR)), ("I", "C")),
        (("Cm", "C", MAJOR), ("I", "C")),
        (("Cm", "C", MAJOR, 0, ("F", MINOR)), ("V/iv", "C")),
        (("Cm", "D", MAJOR, 0, ("G", MINOR)), ("V/v", "D")),
        (("Cm", "D", "diminished", 1, ("Eb", MAJOR)), ("iio6", "Ddim/F")),
        (("Cm", "Bb", MAJOR), ("VII", "Bb")),
        (("Cm", "Bb", DOMINANT), ("V7/III", "Bb7")),
        (("Cm", "C#", MAJOR, 1), ("bII6", "Db/F")),
        (("Cm", "G", "cadential six-four"), ("V(64)", "Cm/G")),
        (("C", "D", "cadential six-four"), ("V(64)/V", "G/D")),
        (("Am", "F", "German sixth"), ("Ger65", "F7")),
        (("C", "F", "Italian sixth"), ("It6/vi", "F7")),
    ],
)
def test_chords_are_written_as_in_a_harmony_textbook(chord, expected):
    assert named(*chord) == expected


@pytest.mark.parametrize("key", ["F# major", "Eb minor"])
def test_music21_reads_each_numeral_back_as_the_same_spelled_chord(key):
    from music21.roman import RomanNumeral

    key = Key.parse(key)
    its_key = "F#" if key.mode == "major" else "e-"
    for root, quality in product(range(12), (MAJOR, MINOR, "diminished", "diminished seventh")):
        for following in (None, ((root + 5) % 12, MINOR)):
            chord = chord_in_key(root, quality, key, inversion=1, following=following)
            read = RomanNumeral(chord.numeral, its_key)
            spelled = [each.name.replace("-", "b") for each in (read.root(), read.bass())]
            assert spelled == [chord.root, chord.bass], chord.numeral
            assert sum(1 << each for each in set(read.pitchClasses)) == chord.slice, chord.numeral


def test_every_chord_has_a_numeral_that_is_the_same_in_every_key_and_can_be_printed():
    for degree, (name, quality) in product(range(12), QUALITIES.items()):
        for inversion in range(len(quality.figures)):
            numerals = {
                (key.mode, chord_in_key(key.tonic + degree, name, key, inversion=inversion).numeral)
                for key in ALL_KEYS
            }
            assert len(numerals) == 2
            assert not any(set(printed(each)) & set("#bo234567") for _, each in numerals)


@pytest.mark.parametrize("key", ALL_KEYS, ids=str)
def test_captions_are_spelled_for_their_key(key):
    names, triads = numeral_names(key), numeral_triads(key.tonic).tolist()
    assert list(map(parse_chord, names)) == triads
    letters = "ABCDEFG" * 2
    tonic = letters.index(str(key)[0])
    for numeral, steps in {"I": 0, "♭II": 1, "♭III": 2, "iv": 3, "V": 4, "vi": 5}.items():
        assert names[NUMERALS.index(numeral)][0] == letters[tonic + steps]
        assert chord_name(triads[NUMERALS.index(numeral)], key) == names[NUMERALS.index(numeral)]


@pytest.mark.parametrize("key", ["C# major", "Ab minor"])
def test_every_slice_spelled_for_a_key_reads_back(key):
    assert all(parse_chord(chord_name(each, key)) == each for each in range(1, 4096, 7))
