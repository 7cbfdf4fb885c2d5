import pytest
from scipy.spatial.distance import cosine

from musiclib import MusiclibError
from musiclib.harmony.experiments.chords import NUMERALS, chord_distances
from musiclib.harmony.names import MODES, parse_chord
from musiclib.harmony.storage import load_embedding

ours = load_embedding("ours")


def test_numerals_name_the_right_triads():
    from_d = dict(zip(NUMERALS, chord_distances(ours).distances[2], strict=True))
    for numeral, name in {"V": "A", "vi": "Bm", "♭III": "F", "v": "Am", "♭II": "Eb"}.items():
        expected = cosine(*ours.lookup([parse_chord("D"), parse_chord(name)]))
        assert from_d[numeral] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("mode", MODES)
def test_the_test_passes_almost_as_well_without_progressions(mode):
    ordered, within = (chord_distances(name, mode) for name in ("ours", "shuffled-within"))
    assert ordered.outcome == within.outcome == "12 pass"
    assert within.mean_margin > 0.8 * ordered.mean_margin
    assert chord_distances("shuffled", mode).keys_failed >= 10


@pytest.mark.parametrize("mode", MODES)
def test_note_overlap_ties_and_a_trace_of_the_fifth_passes(mode):
    tied = chord_distances("overlap", mode)
    assert (tied.keys_passed, tied.keys_tied, tied.keys_failed) == (0, 12, 0)
    assert chord_distances("overlap-fifths", mode).outcome == "12 pass"


def test_the_fifths_control_adds_one_percent_of_each_fifth():
    c_major = load_embedding("overlap-fifths").lookup(parse_chord("C"))
    assert c_major == pytest.approx([1, 0, 0.01, 0, 1, 0, 0, 1.01, 0, 0, 0, 0.01])


def test_missing_chords_are_neither_ties_nor_failures(small):
    assert chord_distances(small).outcome == "12 untested"


def test_an_unknown_mode_is_refused():
    with pytest.raises(MusiclibError, match="major or minor"):
        chord_distances("ours", "dorian")
