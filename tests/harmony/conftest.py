import numpy as np
import pytest

from musiclib import Score
from musiclib.harmony.names import parse_chord
from musiclib.harmony.settings import EmbeddingSettings
from musiclib.harmony.slices import pitch_classes
from musiclib.harmony.train import train_embedding


@pytest.fixture(scope="session")
def cadences():
    """Twenty pieces of block chords, drawn at random from C major."""
    random = np.random.default_rng(0)
    chords = [parse_chord(name) for name in ("C", "C", "F", "G", "G7", "Am", "Dm", "Em")]
    return [
        Score.from_notes(
            (beat, 1, 60 + each)
            for beat, slice_ in enumerate(random.choice(chords, 40))
            for each in pitch_classes(slice_)
        )
        for _ in range(20)
    ]


@pytest.fixture(scope="session")
def small(cadences):
    """An embedding of five chords of C major and a dummy word."""
    return train_embedding(
        cadences, EmbeddingSettings(size=8, vocabulary=5, epochs=3, all_keys=False)
    )
