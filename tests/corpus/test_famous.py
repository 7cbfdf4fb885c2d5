from itertools import groupby

import numpy as np
import pytest

from musiclib.corpus.builtin import builtin_set
from musiclib.corpus.famous import FAMOUS_TUNES
from training.folk_songs import folk_songs


@pytest.mark.parametrize("tune", builtin_set("famous"), ids=FAMOUS_TUNES)
def test_every_tune_fills_its_bars_and_ends_on_its_tonic(tune):
    assert len(tune.bar_runs) == 1
    assert tune.length_quarters % tune.meter.bar_quarters == 0
    assert tune.pitch[-1] % 12 == tune.key.tonic


def test_silent_night_moves_as_it_does_in_the_essen_collection():
    def moves(score):
        return np.diff([pitch for pitch, _ in groupby(score.pitch)]).tolist()

    [ours] = (each for each in builtin_set("famous") if each.title == "Silent Night")
    songs = folk_songs("essenFolksong/boehme20.abc")
    theirs = next(each for each in songs if each.title.startswith("STILLE NACHT"))
    assert moves(ours) == moves(theirs)
