from dataclasses import replace

import numpy as np

from musiclib import Score
from training.melody.pieces import Piece, chorales
from training.melody.scoring import f1
from training.melody.views import one_track, random_view

UNISON = Score.from_notes([(0, 1, 60), (0, 2, 60), (1, 1, 64), (2, 1, 67)])


def test_f1_counts_onsets_and_pitches():
    score = replace(UNISON, sung=[True, False, True, False])
    assert [f1(score, np.array(notes)) for notes in ([1, 2], [0, 3], [3])] == [1, 0.5, 0]


def test_a_merged_track_does_not_betray_a_doubled_melody():
    merged = one_track(Piece("", UNISON, np.array([0, 2])))
    assert merged.notes() == UNISON.notes()[1:]
    assert merged.sung.tolist() == [True, True, False]


def test_random_views_keep_the_label_on_the_tune():
    piece, random = next(chorales("training")), np.random.default_rng(0)
    intervals = np.diff(piece.score.pitch[piece.melody]).astype(np.int8).tobytes()
    for _ in range(60):
        view = random_view(piece, random, is_song=True)
        _, distinct = np.unique(view.onset_quarters[view.sung], return_index=True)
        assert np.diff(view.pitch[view.sung][distinct]).astype(np.int8).tobytes() in intervals
