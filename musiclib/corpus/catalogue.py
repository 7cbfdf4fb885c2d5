"""The catalogue of scores that can be downloaded, and searching it without the network."""

import csv
import gzip
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import PurePosixPath

from musiclib.corpus.index import Field, Index
from musiclib.corpus.terms import words
from musiclib.files import PACKAGE_DATA

CATALOGUE_FILE = PACKAGE_DATA / "catalogue.csv.gz"


@dataclass(frozen=True)
class Source:
    """A public repository of scores, pinned to one commit."""

    repository: str
    commit: str
    credit: str
    licence: str


SOURCES = {
    "lieder": Source(
        "OpenScore/Lieder", "bca122458de6da362abe62dd6aec62e25d7759b1", "OpenScore Lieder", "CC0"
    ),
    "quartets": Source(
        "OpenScore/StringQuartets",
        "2c723a5b7b4ea5420826116dfa912956c6a022c2",
        "OpenScore String Quartets",
        "CC0",
    ),
    "asap": Source(
        "fosfrancesco/asap-dataset",
        "afc815c75c42e83a79c03feb6da8a35e77d4c6b8",
        "ASAP",
        "CC BY-NC-SA 4.0",
    ),
    "dcml": Source(
        "fosfrancesco/piano_corpora_dcml",
        "aa732b635bc75c6583d86c6ac488e77b08b1b37e",
        "DCML piano corpora",
        "CC BY-NC-SA 4.0",
    ),
}


@dataclass(frozen=True)
class Entry:
    """One score in the catalogue.

    Attributes
    ----------
    source, path, git_hash : str
        One of ``SOURCES``, the file within it, and the hash that a download must have.
    composer, title, instrumentation : str
    other_names : str
        Nicknames, translations and catalogue numbers, parted by semicolons. Often empty.
    """

    source: str
    path: str
    git_hash: str
    composer: str
    title: str
    instrumentation: str
    other_names: str = ""

    @property
    def licence(self) -> str:
        """The terms on which the score may be used."""
        return SOURCES[self.source].licence

    @property
    def label(self) -> str:
        """The composer's surname and the title."""
        return f"{self.composer.split(',')[0]}: {self.title}"

    @cached_property
    def id(self) -> str:
        """A short name that a search finds this score by."""
        return self.git_hash[:8]

    @cached_property
    def file_name(self) -> str:
        """Where the score is kept within a library, in characters that every system accepts."""
        path = PurePosixPath(self.path.removeprefix("scores/"))
        folder, *rest = ("-".join(words(step)) for step in path.with_suffix("").parts)
        stem = "-".join(filter(None, rest))[:80]
        return f"{self.source}/{folder}/{stem}-{self.id}{path.suffix}"


@cache
def catalogue() -> tuple[Entry, ...]:
    """Every score, by composer and title."""
    with gzip.open(CATALOGUE_FILE, "rt", encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    return tuple(Entry(*row) for row in rows)


def search_library(
    query: str = "", *, composer: str = "", title: str = "", instrumentation: str = ""
) -> list[Entry]:
    """Search the catalogue of scores that can be downloaded. This needs no network.

    A word matches a word that it starts, or another form of itself: a plural, an umlaut spelled
    ae, oe or ue, or a common translation. Case and accents are ignored, and a number matches only
    the same number.

    Parameters
    ----------
    query : str
        Words that must all be in the composer, title, nicknames or instrumentation; or else ids.
    composer, title, instrumentation : str
        Words that must all be in that field.

    Returns
    -------
    list of Entry
        The best matches first, and equal ones by composer and title.

    Examples
    --------
    >>> [entry.label for entry in search_library("faure apres reve")]
    ['Fauré: Après un rêve (3 Songs, Op.7, no. 1)']
    >>> search_library("moonlight")[0].label
    'Beethoven: Piano Sonata No. 14, movement 1'
    """
    entries, ids = catalogue(), set(query.lower().split())
    if by_id := [entry for entry in entries if entry.id in ids]:
        return by_id
    scores = dict.fromkeys(range(len(entries)), 0.0)
    searches = {"": query, "composer": composer, "title": title, "instrumentation": instrumentation}
    for field, wanted in searches.items():
        if wanted.strip():
            found = _index(field).search(wanted)
            scores = {at: score + found[at] for at, score in scores.items() if at in found}
    return [entries[at] for at in sorted(scores, key=lambda at: -round(scores[at], 6))]


def commonest_composers(entries: Iterable[Entry], most: int) -> dict[str, int]:
    """How many of these scores each composer wrote, for those who wrote most."""
    return dict(Counter(entry.composer for entry in entries).most_common(most))


@cache
def _index(field: str) -> Index:
    """The index of one field, or of them all."""
    return Index(
        [text for name, texts in _fields(entry).items() if field in ("", name) for text in texts]
        for entry in catalogue()
    )


def _fields(entry: Entry) -> dict[str, list[Field]]:
    """A surname counts for most. A piece's own names count for more than its collection's."""
    own_title = entry.title.partition(" (")[0]
    other_names = [(name, 3.0) for name in entry.other_names.split("; ") if name]
    kind = "song" if entry.source == "lieder" else ""
    return {
        "composer": [(entry.composer.partition(",")[0], 5), (entry.composer, 2)],
        "title": [(own_title, 3), (entry.title, 2), *other_names],
        "instrumentation": [(entry.instrumentation, 3), (kind, 1)],
    }
