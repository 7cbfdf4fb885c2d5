"""Which tunes the network learns from, which are held out for its mixer, and which are left out."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from musiclib.corpus.builtin import BUILTIN_SETS, builtin_set, corpus_folder
from musiclib.models.folds import has_twin
from musiclib.models.line import Line
from musiclib.score.io.batch import read_scores
from musiclib.score.melody import melody
from musiclib.score.model import Ints
from training.folk_songs import REPORTED_REGIONS, folk_songs
from training.outside_data import data_folder

REPORTED_FOLDERS = ("chorales185", "midi/folk-nottingham")

_COLLECTIONS = (
    "essenFolksong/altdeu*.abc",
    "essenFolksong/ballad*.abc",
    "essenFolksong/[bf][oi]*.abc",  # Böhme, Fink and Haydn
    "essenFolksong/erk*.abc",
    "essenFolksong/han*.abc",
    "essenFolksong/l*.abc",  # Lorraine and Luxembourg
    "essenFolksong/[dikz]*.abc",
    "oneills1850/*.abc",
    "ryansMammoth/*.abc",
    "airdsAirs/*.abc",
    "miscFolk/*.abc",
)
_HELD_OUT = 45  # of each collection
_LEAST_NOTES = 16


@dataclass(frozen=True)
class Tunes:
    """The ``training`` lines, and for each collection some ``held_out`` and the ``others``."""

    training: list[Line]
    held_out: list[list[Line]]
    others: list[list[Line]]


def reported_melodies() -> list[Ints]:
    """The pitches of the built-in sets, and of everything that a benchmark of models reports on."""
    scores = [score for name in BUILTIN_SETS for score in builtin_set(name)]
    scores += read_scores(data_folder() / name for name in REPORTED_FOLDERS)
    scores += read_scores([corpus_folder() / "bach"])
    for region in REPORTED_REGIONS:
        scores += folk_songs("essenFolksong/*.abc", region=region)
    return [melody(each).pitch for each in scores if len(each)]


def _without_twins(lines: list[Line], others: list[Ints]) -> list[Line]:
    twins = has_twin([each.note_symbols for each in lines], others)
    return list(compress(lines, np.logical_not(twins)))


def split_tunes(collections: list[list[Line]], reported: list[Ints]) -> Tunes:
    """No training tune is a twin of a held-out one, and neither is a twin of a reported one."""
    random = np.random.default_rng(0)
    kept = [_without_twins(each, reported) for each in collections]
    held_out = [[each[at] for at in random.permutation(len(each))[:_HELD_OUT]] for each in kept]
    unseen = [line.note_symbols for each in held_out for line in each]
    others = [_without_twins(each, unseen) for each in kept]
    return Tunes([line.without_rests() for each in others for line in each], held_out, others)


def read_collections() -> list[list[Line]]:
    """The folk tunes in music21's corpus, by collection."""
    return [
        [Line.of_melody(melody(each)) for each in folk_songs(files) if len(each) >= _LEAST_NOTES]
        for files in _COLLECTIONS
    ]
