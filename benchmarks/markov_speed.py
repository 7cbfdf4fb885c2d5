"""Fitting the plain model beside nltk.lm and markovify, and evaluating the chorales."""

import gc
import tracemalloc
from functools import partial

import markovify
import numpy as np
from nltk.lm import WittenBellInterpolated
from nltk.util import everygrams

from benchmarks.timing import run_command, seconds
from musiclib.evidence import Figure, Row
from musiclib.limits import MEGABYTE
from musiclib.models.line import Line
from musiclib.models.ppm import SequenceCounts, event_codes
from musiclib.score.melody import melody
from musiclib.score.model import Ints
from training.folk_songs import folk_songs
from training.outside_data import data_folder

ORDER = 8
NOTES = 1_000_000


def first(pieces: list[Ints], notes: int) -> list[Ints]:
    """Whole pieces, until there are this many notes."""
    ends = np.cumsum([len(each) for each in pieces])
    assert ends[-1] >= notes
    return pieces[: ends.searchsorted(notes) + 1]


def fit_nltk(words: list[list[str]]) -> None:
    """Every context up to the same order, without the padding that would slow nltk further."""
    grams = (everygrams(each, max_len=ORDER + 1) for each in words)
    WittenBellInterpolated(ORDER + 1).fit(grams, (word for each in words for word in each))


def peak_megabytes(pieces: list[Ints]) -> int:
    tracemalloc.start()
    SequenceCounts(pieces, ORDER)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return round(peak / MEGABYTE)


def run() -> list[Figure]:
    songs = [event_codes(Line.of_melody(melody(each))) for each in folk_songs("*/*.abc")]
    sizes = {count: first(songs, count) for count in (NOTES // 10, NOTES)}
    ours = {
        n: seconds(partial(SequenceCounts, each, ORDER), repeats=5) for n, each in sizes.items()
    }
    words = [list(map(str, each.tolist())) for each in sizes[NOTES]]
    markovify_s = seconds(partial(markovify.Chain, words, ORDER))
    gc.collect()
    nltk_s = seconds(partial(fit_nltk, words))
    evaluate = partial(run_command, "evaluate", data_folder() / "chorales185", "--json")
    method = f"The image columns of the folk tunes in music21's corpus, at order {ORDER}."
    return [
        Figure(
            "Fitting the plain model",
            "seconds",
            [
                *(Row(f"Musiclib, {count:,} notes", round(s, 3)) for count, s in ours.items()),
                Row(f"markovify, {NOTES:,} notes", round(markovify_s, 2), "peer"),
                Row(f"nltk.lm, {NOTES:,} notes", round(nltk_s, 1), "peer"),
            ],
            f"{method} Each library starts from the same symbols, on one core.",
            f"markovify counts order {ORDER} alone; the others count every order up to it.",
        ),
        Figure(
            "Fitting a million notes, against the peers",
            "times faster",
            [
                Row("Than nltk.lm", round(nltk_s / ours[NOTES])),
                Row("Than markovify", round(markovify_s / ours[NOTES], 1)),
            ],
            method,
        ),
        Figure(
            "Memory to fit the plain model",
            "MB",
            [
                *(Row(f"{count:,} notes", peak_megabytes(each)) for count, each in sizes.items()),
            ],
            "The peak of what the fit allocates, by tracemalloc.",
        ),
        Figure(
            "The full chorale evaluation",
            "seconds",
            [Row("musiclib evaluate", round(seconds(evaluate), 1))],
            "The whole command: 185 melodies, 10 folds, the viewpoint model.",
        ),
    ]
