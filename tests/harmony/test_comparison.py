import pytest

from musiclib import MusiclibError
from musiclib.harmony import train
from musiclib.harmony.comparison import compare_harmony, harmony_profile, shipped_profiles
from musiclib.harmony.realization import chord_score


def test_a_planted_difference_is_found_whatever_the_key(monkeypatch):
    monkeypatch.setattr(train, "_WORDS_TO_LEARN_FROM", 1)
    first = harmony_profile(chord_score(["C", "F", "G7"] * 30 + ["C"], quarters=4))
    second = harmony_profile(chord_score(["E", "F#m", "B7"] * 30 + ["E"], quarters=4))
    assert first.chords == {"major": {"I": 31, "IV": 30, "V7": 30}, "minor": {}}
    found = compare_harmony(first, second)
    assert [each.name for each in found.chords] == ["IV", "ii"]
    assert (found.chords[0].first_share, found.chords[0].second_share) == (30 / 91, 0)
    typical = {each.name for each in found.progressions if each.z_score > 0}
    assert typical == {"I → IV", "IV → V7"}
    assert not compare_harmony(first, second, mode="minor").chords


def test_a_set_does_not_differ_from_itself_and_swapping_sets_reverses_the_list():
    assert not compare_harmony("Joplin rags", "Joplin rags").progressions
    sets = "Bach chorales", "Chopin mazurkas"
    forward, back = compare_harmony(*sets).chords, compare_harmony(*sets[::-1]).chords
    assert len(forward) == 10
    assert [each.name for each in forward] == [each.name for each in back[::-1]]


def test_an_unknown_name_lists_those_that_ship():
    with pytest.raises(MusiclibError, match=next(iter(shipped_profiles()))):
        compare_harmony("Bach chorales", "Elgar")
