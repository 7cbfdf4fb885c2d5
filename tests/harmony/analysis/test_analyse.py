import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from musiclib import MusiclibError, Score, read_score, write_score
from musiclib.cli.harmony import harmony
from musiclib.corpus.builtin import builtin_piece
from musiclib.harmony.analysis import network
from musiclib.harmony.analysis.analyse import analyse_harmony
from musiclib.harmony.analysis.features import BeatFeatures

CHORALE, MAZURKA = "Bach: Chorale, BWV 66.6", "Chopin: Mazurka, Op. 6 No. 2"


def numerals(score):
    return [beat.chord and beat.chord.numeral for beat in analyse_harmony(score).beats]


def test_the_first_prelude_is_analysed_as_in_every_textbook():
    beats = analyse_harmony(builtin_piece("Bach: Prelude in C major")).beats
    symbols = [beat.chord.symbol for beat in beats[3:44:4]]
    assert symbols[:7] == ["C", "Dm7/C", "G7/B", "C", "Am/C", "D7/C", "G/B"]
    assert symbols[9:] == ["D7", "G"]
    assert [beat.chord.numeral for beat in beats[3:16:4]] == ["I", "ii42", "V65", "I"]
    assert str(beats[0].key) == str(beats[-1].key) == "C major"


def test_the_command_writes_every_beat_of_a_midi_file_spelled_for_its_key(tmp_path):
    chords = [(49, 64, 68), (54, 61, 69), (56, 60, 66, 75), (), (49, 61, 64, 68)]
    notes = [(2 * index, 2, pitch) for index, chord in enumerate(chords) for pitch in chord]
    passing = [(0.5, 0.5, 75), (1, 0.5, 76), (1.5, 0.5, 78), (0, 0.5, 73)]
    write_score(Score.from_notes(notes + passing), file := tmp_path / "a.mid", polyphonic=True)
    result = CliRunner().invoke(harmony, ["analyse", str(file), "--json"])
    beats = json.loads(result.stdout)["beats"]
    assert [beat["onset"] for beat in beats] == list(range(10))
    assert {beat["key"] for beat in beats} == {"C# minor"}
    assert [(beat["root"], beat["chord"], beat["numeral"]) for beat in beats[::2]] == [
        ("C#", "C#m", "i"),
        ("F#", "F#m", "iv"),
        ("G#", "G#7", "V7"),
        (None, None, None),
        ("C#", "C#m", "i"),
    ]
    assert "V7 [G#7]" in CliRunner().invoke(harmony, ["analyse", str(file)]).stdout


def test_transposing_a_piece_keeps_its_numerals():
    piece = builtin_piece(MAZURKA)
    agreement = np.equal(numerals(piece), numerals(piece.transposed(3)))
    assert agreement.mean() > 0.95  # only the register differs


def test_midi_gives_the_analysis_of_the_score(tmp_path):
    piece = builtin_piece(MAZURKA)
    write_score(piece, tmp_path / "a.mid", polyphonic=True)
    midi = replace(read_score(tmp_path / "a.mid"), key_signatures=(), signature_sharps=None)
    assert np.equal(numerals(piece), numerals(midi)).mean() > 0.85


def test_a_modulation_is_found_and_the_spans_cover_the_piece():
    cadence = [(48, 64, 67), (53, 65, 69), (55, 62, 65, 71), (48, 64, 72)] * 4
    chords = [*cadence, *(np.add(each, 4) for each in cadence), *cadence]
    score = Score.from_notes((2 * i, 2, pitch) for i, each in enumerate(chords) for pitch in each)
    starts, ends, keys = zip(*analyse_harmony(score).key_spans(), strict=True)
    assert list(map(str, keys)) == ["C major", "E major", "C major"]
    assert (0, *ends) == (*starts, 96)
    assert starts == pytest.approx((0, 32, 64), abs=4)


def test_a_pickup_is_bar_0_and_a_lone_tune_has_no_inversions():
    tune = builtin_piece(CHORALE).only_part(0)
    beats = analyse_harmony(tune).beats
    assert [beat.bar for beat in beats[:6]] == [0, 1, 1, 1, 1, 2]
    assert all(beat.chord.bass == beat.chord.root for beat in beats)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "notes", [[(0, 0.01, 0)], [(9.99, 0.01, 127)], [(0, 5000, 60), (1, 1, 64)]]
)
def test_odd_scores_get_a_beat_for_each_slice(notes):
    score = Score.from_notes(notes)
    beats = analyse_harmony(score).beats
    assert len(beats) == len(score.beat_starts_quarters())
    assert beats[-1].chord


def test_no_notes_are_refused():
    with pytest.raises(MusiclibError, match="no notes"):
        analyse_harmony(Score.from_notes([]))


def test_windows_join_without_a_seam(monkeypatch):
    inputs, weights = BeatFeatures(builtin_piece(MAZURKA)), network.shipped_weights()
    (whole,) = network.logits_by_window(inputs, weights)
    monkeypatch.setattr(network, "_WINDOW_BEATS", 64)
    parts = list(network.logits_by_window(inputs, weights))
    assert len(parts) > 3
    np.testing.assert_allclose(np.concatenate(parts), whole, atol=1e-3)


def test_the_network_is_equivariant_to_transposition():
    features = BeatFeatures(builtin_piece(CHORALE)).window(0, 32)
    logits, moved = (
        network.forward(network.shipped_weights(), np.roll(features, up, 1), np.arange(32))
        for up in (0, 5)
    )
    np.testing.assert_allclose(np.roll(logits, 5, 1), moved, atol=1e-3)
