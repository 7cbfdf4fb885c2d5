"""Folk songs from the ABC collections that are installed with music21."""

import re
from collections.abc import Iterator

from musiclib.corpus.builtin import corpus_folder
from musiclib.score.io.read import parse_scores
from musiclib.score.model import Score

# The benchmarks report on songs from these regions, so nothing is trained or tuned on them.
REPORTED_REGIONS = {"Alsace": rb"(?m)^O:.*Elsass", "Shanxi": rb"(?m)^O:.*Shanxi"}


def folk_songs(files: str, *, region: str | None = None) -> Iterator[Score]:
    """The songs of one of ``REPORTED_REGIONS`` in these files, or by default all the others."""
    for file in sorted(corpus_folder().glob(files)):
        for song in re.split(rb"(?m)^(?=X:)", file.read_bytes())[1:]:
            named = (name for name, mark in REPORTED_REGIONS.items() if re.search(mark, song))
            if next(named, None) == region:
                yield parse_scores(song, file.name)[0]
