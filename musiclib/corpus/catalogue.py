"""The catalogue of scores that can be downloaded, and searching it without the network."""

import csv
import gzip
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import PurePosixPath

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
    """One score. ``source`` names one of ``SOURCES``, and ``path`` the file within it."""

    source: str
    path: str
    git_hash: str
    composer: str
    title: str
    instrumentation: str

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

    @cached_property
    def _searched(self) -> str:
        return " ".join(["", *words(f"{self.composer} {self.title} {self.instrumentation}"), ""])


def words(text: str) -> list[str]:
    """The words and numbers in a text, in lower case and without accents."""
    decomposed = unicodedata.normalize("NFKD", text.casefold()).translate(_PLAIN_LETTERS)
    unaccented = "".join(each for each in decomposed if not unicodedata.combining(each))
    return re.findall(r"[^\W\d_]+|\d+", unaccented)


# Letters whose stroke or ligature Unicode does not treat as an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "æ": "ae", "œ": "oe", "đ": "d"})


@cache
def catalogue() -> tuple[Entry, ...]:
    """Every score, by composer and title."""
    with gzip.open(CATALOGUE_FILE, "rt", encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    return tuple(Entry(*row) for row in rows)


def search_library(
    query: str = "", *, composer: str = "", title: str = "", instrumentation: str = ""
) -> list[Entry]:
    """The scores that match every word, ignoring case and accents, or whose id is the query.

    A word matches the start of a word, and a number only the same number.

    >>> [entry.label for entry in search_library("faure apres reve")]
    ['Fauré: Après un rêve (3 Songs, Op.7, no. 1)']
    """
    if by_id := [entry for entry in catalogue() if entry.id in query.lower().split()]:
        return by_id
    found = [entry for entry in catalogue() if _matches(query, entry._searched)]
    for name, wanted in {
        "composer": composer,
        "title": title,
        "instrumentation": instrumentation,
    }.items():
        if wanted:
            found = [e for e in found if _matches(wanted, f" {' '.join(words(getattr(e, name)))} ")]
    return found


def _matches(query: str, padded_words: str) -> bool:
    return all(each in padded_words for each in _patterns(query))


@lru_cache(maxsize=8)
def _patterns(query: str) -> list[str]:
    return [f" {word} " if word.isdigit() else f" {word}" for word in words(query)]
