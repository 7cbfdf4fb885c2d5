import numpy as np
import pytest

from musiclib.corpus.builtin import builtin_set
from musiclib.score.key import KEYS, follow_key


@pytest.mark.parametrize("sharps", [None, 2])
def test_the_key_before_a_note_depends_on_no_later_note(sharps):
    tune = builtin_set("jigs")[0]
    whole = follow_key(tune.duration_quarters, tune.pitch, sharps)
    np.testing.assert_allclose(whole.sum(axis=1), 1)
    for count in (0, 1, 2, 30):
        so_far = follow_key(tune.duration_quarters[:count], tune.pitch[:count], sharps)
        np.testing.assert_allclose(so_far, whole[: count + 1])


def test_a_signature_gives_the_key_before_any_note():
    assert str(KEYS[follow_key(np.zeros(0), np.zeros(0, int), -2)[0].argmax()]) == "Bb major"


def test_sixteen_notes_find_the_key_of_most_songs_that_were_not_trained_on():
    songs = builtin_set("nursery")
    found = [follow_key(s.duration_quarters[:16], s.pitch[:16], None)[-1].argmax() for s in songs]
    assert np.mean([KEYS[at] == song.key for at, song in zip(found, songs, strict=True)]) > 0.75
