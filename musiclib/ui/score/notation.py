"""A few bars of a melody as sheet music, with a colour for each note."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from musiclib.limits import PAGE_LIMITS
from musiclib.score.io.engrave import engrave
from musiclib.score.io.musicxml.writer import musicxml_chunks
from musiclib.score.melody import without_long_rests
from musiclib.score.model import EPSILON_QUARTERS, Ints, Score

_BARS = 8
_MOST_NOTES = 256


def passage_around(tune: Score, note: int) -> Ints:
    """The notes of the eight bars that hold this one, counted from the melody's first full bar."""
    starts = tune.bar_starts_quarters()
    bars = starts.searchsorted(tune.onset_quarters + EPSILON_QUARTERS) - 1
    has_pickup = tune.onset_quarters[0] > starts[bars[0]] + EPSILON_QUARTERS
    page = np.maximum(bars - bars[0] - has_pickup, 0) // _BARS
    notes = np.flatnonzero(page == page[note])
    part = (notes - notes[0]) // _MOST_NOTES
    return notes[part == part[note - notes[0]]]


def excerpt(tune: Score, notes: Ints) -> Score:
    """These notes from the start of their first bar, under the signature in force there."""
    signature = tune.written_signatures()[tune.signature_indices()[notes[0]]]
    chosen = replace(tune.select(notes), key_signatures=(replace(signature, start_quarters=0.0),))
    return without_long_rests(chosen)


def engrave_in_colour(line: Score, colours: Sequence[str], *, width: int) -> str:
    """An SVG of a score that plays one note at a time. Tied noteheads share their note's colour."""
    written = b"".join(musicxml_chunks(line, PAGE_LIMITS, with_names=False)).decode()
    heads = [each for each in re.findall(r"<note\b.*?</note>", written, re.S) if "<pitch>" in each]
    notes = accumulate(('<tie type="stop"' not in each for each in heads), initial=-1)
    next(notes)

    def coloured(tag: re.Match[str]) -> str:
        colour = colours[next(notes)]
        return f'{tag[0]} fill="{colour}" color="{colour}"'

    svg = re.sub(r'class="note"', coloured, engrave(line, width=width, limits=PAGE_LIMITS))
    # An excerpt's bar numbers would start again from 1.
    return svg.replace('class="mNum', 'display="none" class="mNum')
