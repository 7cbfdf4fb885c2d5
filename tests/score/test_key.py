"""The key finder against the home keys that the corpora's annotators gave."""

import numpy as np
import pytest

from musiclib import Key, melody, read_score
from musiclib.score.key import estimate_key
from training.outside_data import read_table

SAMPLE = 40


@pytest.fixture(scope="module")
def annotated(data):
    """An even sample of the annotated scores. The shipped weights were trained on them, so this
    catches a fault in the cues or the readers; ``benchmarks/keys.py`` measures unseen composers."""
    listed = [
        (data / "scores" / folder / row["file"], Key.parse(row["home_key"]))
        for folder in ("piano", "lieder", "wtc")
        for row in read_table(data / "scores" / folder / "manifest.csv")
        if row["home_key"]
    ]
    return [(read_score(file), key) for file, key in listed[:: len(listed) // SAMPLE]]


def share_right(pieces, *, signature):
    right = []
    for score, key in pieces:
        sharps = score.signature_sharps if signature else None
        found = estimate_key(score.onset_quarters, score.duration_quarters, score.pitch, sharps)
        right.append((found.tonic, found.mode) == (key.tonic, key.mode))
    return np.mean(right)


@pytest.mark.parametrize(("signature", "least"), [(True, 0.95), (False, 0.9)])
def test_whole_pieces_get_their_annotated_keys(annotated, signature, least):
    assert share_right(annotated, signature=signature) >= least


@pytest.mark.parametrize(("signature", "least"), [(True, 0.9), (False, 0.8)])
def test_lone_melodies_get_their_annotated_keys(annotated, signature, least):
    melodies = [(melody(score), key) for score, key in annotated]
    assert share_right(melodies, signature=signature) >= least


def test_the_key_moves_with_the_music(annotated):
    for semitones, (score, _) in enumerate(annotated):
        notes = score.onset_quarters, score.duration_quarters
        home = estimate_key(*notes, score.pitch, None)
        moved = estimate_key(*notes, score.pitch + semitones % 12, None)
        assert (moved.tonic, moved.mode) == ((home.tonic + semitones) % 12, home.mode)
