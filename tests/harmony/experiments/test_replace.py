from dataclasses import replace

import numpy as np
import pytest

from musiclib import Key, read_score, write_score
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments.replace import replace_slices, share_in_key, substitutes
from musiclib.harmony.names import chord_name, parse_chord
from musiclib.harmony.slices import beat_slices
from musiclib.harmony.storage import load_embedding
from musiclib.score.model import Tempo

ours = load_embedding("ours")
shuffled = load_embedding("shuffled")


def slices(names):
    return np.array([parse_chord(name) for name in names.split()])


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


def test_tempo_changes_and_dynamics_are_kept(cadences, tmp_path):
    tempos = (Tempo(0, 60), Tempo(8, 150), Tempo(20, 80))
    velocity = 30 + cadences[0].onset_quarters.astype(int)
    write_score(replace(cadences[0], tempos=tempos, velocity=velocity), tmp_path / "in.mid")
    old = read_score(tmp_path / "in.mid")
    new = replace_slices(tmp_path / "in.mid", "ours").score
    assert new.tempos == old.tempos
    assert [each.bpm for each in new.tempos] == pytest.approx([60, 150, 80])
    new = replace_slices(replace(cadences[0], velocity=velocity)).score
    assert new.velocity.tolist() == (30 + new.onset_quarters).tolist()
