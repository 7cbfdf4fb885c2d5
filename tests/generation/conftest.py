from itertools import pairwise

import pytest

from musiclib.corpus.builtin import builtin_set
from musiclib.generation.repertoire import Repertoire


@pytest.fixture(scope="session")
def chorales():
    return Repertoire(builtin_set("chorales"))


@pytest.fixture(scope="session")
def longest_shared_run():
    """By brute force: the most notes in a row whose intervals some training voice also has."""

    def text(pitches):
        return "".join(chr(500 + int(b) - int(a)) for a, b in pairwise(pitches))

    def longest(pitches, voices, *, given=0):
        tune, heard = text(pitches), "|".join(map(text, voices))
        spans = ((a, b) for b in range(max(given, 1), len(tune) + 1) for a in range(b))
        return max((b - a + 1 for a, b in spans if tune[a:b] in heard), default=1)

    return longest
