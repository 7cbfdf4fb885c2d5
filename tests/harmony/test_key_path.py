from collections import Counter

import numpy as np

from musiclib import read_score
from musiclib.harmony.key_path import key_path
from musiclib.harmony.names import chord_name, parse_chord
from musiclib.harmony.slices import beat_slices
from musiclib.harmony.storage import load_embedding

ours = load_embedding("ours")


def slices(names):
    return np.array([parse_chord(name) for name in names.split()])


def test_the_path_follows_a_change_of_key():
    piece = np.concatenate(
        [np.tile(slices("C F G7 C Am Dm G C"), 4), np.tile(slices("F#m Bm C#7 F#m D Bm C# F#m"), 4)]
    )
    (_, change, first), (_, end, second) = key_path(ours, piece).spans()
    assert (str(first), str(second), end) == ("C major", "F# minor", 64)
    assert abs(change - 32) <= 2


def test_the_path_spells_its_keys_to_suit_the_piece():
    piece = np.tile(slices("Abm Dbm Eb7 Abm"), 4)
    names = [str(key_path(ours, piece, near_sharps=n).spans()[0][2]) for n in (-4, 4)]
    assert names == ["Ab minor", "G# minor"]


def test_the_path_of_a_song_stays_mostly_in_its_home_key(data):
    right = 0
    for file in sorted((data / "scores/lieder").glob("Reichardt*/*.mxl"))[:20]:
        song = read_score(file)
        beats = Counter()
        for start, end, key in key_path(ours, beat_slices(song)).spans():
            beats[key.tonic, key.mode] += end - start
        right += beats.most_common(1)[0][0] == (song.key.tonic, song.key.mode)
    assert right >= 15


def test_a_score_or_chord_names_serve_as_slices(cadences):
    names = list(map(chord_name, beat_slices(cadences[0])))
    expected = key_path(ours, beat_slices(cadences[0])).similarity
    for given in (cadences[0], names):
        assert np.array_equal(key_path("ours", given).similarity, expected)
