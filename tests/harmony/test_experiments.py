import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cosine
from scipy.stats import spearmanr

from musiclib import Key, MusiclibError, Score, read_score
from musiclib.harmony.chord_map import map_positions
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments.analogy import (
    TRIADS,
    analogy_accuracy,
    fit_rotation,
    progression_angles,
    solve_analogy,
)
from musiclib.harmony.experiments.chords import NUMERALS, chord_distances
from musiclib.harmony.experiments.keys import MODES, key_distances, preludes
from musiclib.harmony.experiments.replace import replace_slices, share_in_key, substitutes
from musiclib.harmony.experiments.report import harmony_report
from musiclib.harmony.key_path import key_path
from musiclib.harmony.names import chord_name, parse_chord
from musiclib.harmony.slices import beat_slices, transposed
from musiclib.harmony.storage import load_embedding
from training.harmony import prelude_slices

ours, paper, overlap, shuffled = map(load_embedding, ["ours", "paper", "overlap", "shuffled"])


def slices(names):
    return np.array([parse_chord(name) for name in names.split()])


def test_the_papers_embedding_has_the_papers_settings():
    assert paper.vectors.shape == (500, 256)
    assert paper.dummy.any()
    settings = paper.settings
    assert (settings.window, settings.learning_rate, settings.all_keys) == (4, 0.1, False)


def test_numerals_name_the_right_triads():
    from_d = dict(zip(NUMERALS, chord_distances(ours).distances[2], strict=True))
    for numeral, name in {"V": "A", "vi": "Bm", "♭III": "F", "v": "Am", "♭II": "Eb"}.items():
        expected = cosine(*ours.lookup(slices(f"D {name}")))
        assert from_d[numeral] == pytest.approx(expected, abs=1e-5)


def test_ours_passes_the_chord_test_in_every_key_and_the_controls_do_not():
    assert chord_distances(ours).keys_passed == 12
    assert chord_distances(overlap).keys_passed == 0
    assert chord_distances(shuffled).keys_passed <= 2


@pytest.mark.parametrize("mode", MODES)
def test_key_distances_follow_the_circle_of_fifths(mode):
    def centroid(piece, fifths):
        return ours.lookup(transposed(piece, 7 * fifths)).mean(axis=0)

    result = key_distances(ours, mode)
    by_hand = np.mean([cosine(centroid(each, 1), centroid(each, 4)) for each in preludes(mode)])
    assert result.distances[1, 4] == pytest.approx(by_hand, abs=1e-5)
    pairs = [(a, b) for a in range(12) for b in range(a)]
    steps = [min(a - b, 12 - a + b) for a, b in pairs]
    oracle = spearmanr([result.distances[pair] for pair in pairs], steps).statistic
    assert result.correlation == pytest.approx(oracle, abs=1e-3)
    assert result.correlation >= 0.97
    assert key_distances(shuffled, mode).correlation < 0.97


def test_the_shipped_slices_are_those_of_the_preludes(data):
    for key, piece in prelude_slices().items():
        assert preludes(key.mode)[key.sharps].tolist() == piece.tolist()


def test_angles_match_a_sum_done_by_hand():
    # C→G is +B +D −C −E, and G→D is +F# +A −G −B: they share only B, with opposite signs.
    assert progression_angles(overlap)[0, 1] == pytest.approx(np.degrees(np.arccos(-1 / 4)))


def test_the_rotation_of_note_overlap_is_the_relabelling_of_its_notes():
    assert fit_rotation(overlap, 7) == pytest.approx(np.roll(np.eye(12), 7, axis=1), abs=1e-3)


def test_no_triad_takes_part_in_fitting_a_rotation():
    vectors = ours.vectors.copy()
    vectors[np.isin(ours.slices, TRIADS)] *= np.linspace(-1, 2, vectors.shape[1])
    assert np.array_equal(fit_rotation(replace(ours, vectors=vectors), 7), fit_rotation(ours, 7))


def test_rotating_solves_analogies_that_adding_does_not():
    assert analogy_accuracy(ours).by_rotating >= 0.9 > analogy_accuracy(ours).by_adding
    assert analogy_accuracy(shuffled).by_rotating < 0.2
    answer = solve_analogy(ours, "C", "G", "D")
    assert chord_name(answer.expected) == answer.by_rotating[0].name == "A"
    assert solve_analogy(ours, "C", "G", "Dm").by_rotating == []


def test_adding_solves_analogies_in_a_space_built_of_shifts():
    roots, modes = np.eye(14)[:12], np.eye(14)[12:]
    vectors = np.vstack([roots + modes[0], roots + modes[1]]).astype(np.float32)
    shifts = Embedding(TRIADS, vectors, np.ones(24, int), np.zeros(14, np.float32))
    assert solve_analogy(shifts, "C", "Cm", "D").by_adding[0].name == "Dm"


def test_the_map_puts_major_triads_clockwise_in_fifths():
    x, y = map_positions(ours, TRIADS[:12]).T
    hours = np.arctan2(x, y) / (2 * np.pi) * 12
    assert (hours.round() % 12).tolist() == list(range(12))


def test_a_neighbour_whose_notes_the_others_share_is_preferred():
    vocabulary = slices("C F# Am F Dm")
    angles = np.linspace(0, 1, 5)
    vectors = np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)
    line = Embedding(vocabulary, vectors, np.ones(5, int), np.zeros(2, np.float32))
    piece = np.array([parse_chord("C"), 0, parse_chord("B7")])
    nearest, shared = substitutes(line, piece, [1, 4])
    assert list(map(chord_name, nearest)) == ["F#", "rest", "B7"]
    assert list(map(chord_name, shared)) == ["F", "rest", "B7"]


def test_share_in_key_counts_the_leading_note_of_a_minor_key():
    assert share_in_key(slices("Am E G"), Key(0, "minor")) == 1
    assert share_in_key(slices("C E"), Key(0, "major")) == pytest.approx(5 / 6)


def test_the_mazurka_changes_on_every_beat_and_stays_in_key(data):
    mazurka = read_score(data / "scores/piano/dcml/chopin_mazurkas/BI163op67-4.mxl")
    mazurka = replace(mazurka, known_key=Key.parse("A minor"))
    result = replace_slices(mazurka, ours)
    assert beat_slices(result.score).tolist() == result.after.tolist()
    assert (result.after != result.before)[result.before > 0].all()
    assert result.in_key_after == pytest.approx(result.in_key_before, abs=0.05)
    assert replace_slices(mazurka, shuffled).in_key_after < result.in_key_before - 0.1
    assert abs(result.score.pitch.mean() - mazurka.pitch.mean()) < 2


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


def test_a_report_on_too_few_chords_says_what_it_cannot_test(small):
    report = harmony_report(small, piece=Score.from_notes([(0, 1, 60)]))
    results = json.loads(json.dumps(report.as_dict(), allow_nan=False))["results"]
    assert results["Yours"]["Chords: major keys that pass, of 12"] == 0
    assert results["Yours"]["Angle of I→V, keys a fifth apart"] is None
    assert "In 12 keys one of the chords has no vector" in report.findings[0]
    assert "nan" not in str(report)
    with pytest.raises(MusiclibError, match="no vector for F#"):
        small.neighbours("F#")
