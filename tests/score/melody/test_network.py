import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from musiclib.corpus.builtin import builtin_piece
from musiclib.score.melody import find_melody, find_top_line, network
from musiclib.score.melody.graph import OCTAVE, NoteGraph
from musiclib.score.melody.network import note_probabilities, shipped_weights
from training.melody.pieces import COLLECTIONS
from training.melody.scoring import f1
from training.melody.views import one_track


@pytest.fixture(scope="module")
def rag():
    return builtin_piece("Joplin: Maple Leaf Rag")


def test_neighbours_agree_with_a_search_of_every_note(rag):
    score = rag.first_bars(12)
    graph = NoteGraph(score)
    for note, (onset, _, pitch) in enumerate(score.notes()):
        for column, interval in enumerate(OCTAVE):
            there = score.pitch == pitch + interval
            earlier = [-1, *np.flatnonzero(there & (score.onset_quarters < onset))][-1]
            later = [*np.flatnonzero(there & (score.onset_quarters > onset)), -1][0]
            assert (graph.earlier[note, column], graph.later[note, column]) == (earlier, later)


def test_the_order_of_the_parts_does_not_matter(rag):
    ours = note_probabilities(rag, shipped_weights())
    swapped = note_probabilities(replace(rag, part=1 - rag.part), shipped_weights())
    np.testing.assert_allclose(ours, swapped, atol=1e-4)


def test_a_long_score_read_in_windows_gives_nearly_the_same_melody(rag, monkeypatch):
    whole = find_melody(rag).notes
    monkeypatch.setattr(network, "_WINDOW_NOTES", 500)
    assert len(np.setxor1d(find_melody(rag).notes, whole)) < 0.05 * len(whole)


def test_finding_a_melody_imports_no_framework():
    code = (
        "import sys, musiclib\n"
        "score = musiclib.Score.from_notes((at // 3, 1, 60 + at % 7) for at in range(60))\n"
        "assert 'model' in musiclib.score.melody.find_melody(score).reason\n"
        "assert not {'torch', 'tensorflow', 'ai_edge_litert', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", f"import musiclib.score.melody\n{code}"], check=True)


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("name", ["pop", "songs"])
def test_merged_songs_are_read_far_better_than_by_the_top_line(name):
    pieces = COLLECTIONS[name].read("validation")
    gains = []
    for _, piece in zip(range(20), pieces, strict=False):
        marked = one_track(piece)
        score = replace(marked, sung=False)
        gains.append(f1(marked, find_melody(score).notes) - f1(marked, find_top_line(score).notes))
    assert np.mean(gains) > 0.15
