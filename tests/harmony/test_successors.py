import pytest

from musiclib.harmony.names import chord_name, parse_chord
from musiclib.harmony.realization import chord_score
from musiclib.harmony.slices import transposed
from musiclib.harmony.storage import load_embedding
from musiclib.harmony.successors import count_successors, next_chords


def test_what_comes_next_is_not_what_is_near():
    assert next_chords("G7")[0].name == "C"
    assert "C" not in [each.name for each in load_embedding().neighbours("G7")]


def test_successors_are_the_same_in_every_key_and_spelled_for_it():
    on_g, on_f_sharp = next_chords("G7", count=500), next_chords("F#7", count=500)
    assert sum(each.probability for each in on_g) == pytest.approx(1)
    moved = {int(transposed(each.slice, -1)): each.probability for each in on_g}
    assert moved == {each.slice: each.probability for each in on_f_sharp}
    assert "A#m" not in [each.name for each in next_chords("Db", count=20)]


def test_a_diminished_seventh_resolves_four_ways_equally():
    assert len({each.probability for each in next_chords("Bdim7", count=4)}) == 1


def test_each_change_of_chord_is_counted_once_in_any_key():
    pieces = [chord_score(["C", "G7", "C"], quarters=4), chord_score(["D", "A7", "D"], quarters=4)]
    found = {}
    for first, second, count in count_successors(pieces).tolist():
        up = next(u for u in range(12) if chord_name(transposed(first, u)) in ("C", "G7"))
        found[int(transposed(first, up)), int(transposed(second, up))] = count
    tonic, dominant = parse_chord("C"), parse_chord("G7")
    assert found == {(tonic, dominant): 2, (dominant, tonic): 2}
