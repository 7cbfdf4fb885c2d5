import pytest

from musiclib import MusiclibError
from musiclib.harmony.settings import EmbeddingSettings
from musiclib.harmony.storage import load_embedding

paper = load_embedding("paper")


def test_the_papers_embedding_has_the_papers_settings():
    assert paper.vectors.shape == (500, 256)
    assert paper.dummy.any()
    settings = paper.settings
    assert (settings.window, settings.learning_rate, settings.all_keys) == (4, 0.1, False)


@pytest.mark.parametrize(
    "bad", [{"window": 0}, {"size": 10**6}, {"vocabulary": 1}, {"seed": -1}, {"shuffled": "no"}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(MusiclibError, match=next(iter(bad))):
        EmbeddingSettings(**bad)
