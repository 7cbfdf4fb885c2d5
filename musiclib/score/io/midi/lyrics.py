"""Which notes of a MIDI file are sung, from its lyric or karaoke events."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from musiclib.score.io.midi.events import LYRIC, TEXT, Message
from musiclib.score.model import Score
from musiclib.score.notes import EPSILON_QUARTERS, Bools, Floats, Ints

_WORD = re.compile(rb"[A-Za-z\x80-\xff]")
_CHORD_SYMBOL = re.compile(rb"\W*[A-G][#b]?(m|maj|min|dim|aug|sus|add|\d)*(/[A-G][#b]?)?\W*")
_NEAR_QUARTERS = 0.15
_LEAST_MATCHED_SHARE = 0.6
_LONGEST_MELISMA_QUARTERS = 8
_MOST_PARTS = 64  # that are matched with words


def sung_notes(
    score: Score, messages: Sequence[Message], part_tracks: Ints, ticks_per_quarter: int
) -> Bools:
    """For each note, whether it takes a syllable or continues one.

    A track's words belong to the part whose onsets they fit best, and to its own in a tie.
    """
    sung = np.zeros(len(score), bool)
    if not (words := _syllable_ticks(messages)):
        return sung
    lines, sizes = _top_lines(score)[:_MOST_PARTS], np.bincount(score.part)
    for track, ticks in list(words.items())[:_MOST_PARTS]:
        syllables = np.unique(ticks) / ticks_per_quarter
        best_fit, best_notes = 0.0, None
        for notes in lines:
            onsets = score.onset_quarters[notes]
            matched = np.mean(_distances(syllables, onsets) <= _NEAR_QUARTERS)
            with_words = np.mean(_distances(onsets, syllables) <= _NEAR_QUARTERS)
            fit = matched + with_words + 0.2 * (part_tracks[score.part[notes[0]]] == track)
            fit -= 0.1 * (1 - len(notes) / sizes[score.part[notes[0]]])  # chords
            if matched >= _LEAST_MATCHED_SHARE and fit > best_fit:
                best_fit, best_notes = float(fit), notes
        if best_notes is not None:
            sung[best_notes] |= _with_melismas(score, best_notes, syllables)
    return sung


def _syllable_ticks(messages: Sequence[Message]) -> dict[int, list[int]]:
    """By track. A karaoke file has its words in text events, after headings that start with @."""
    kinds = {LYRIC}
    if any(each.kind == TEXT and each.data.startswith((b"@K", b"@T", b"@L")) for each in messages):
        kinds.add(TEXT)
    by_track: dict[int, list[Message]] = defaultdict(list)
    for each in messages:
        if each.kind in kinds and _WORD.search(each.data) and not each.data.startswith(b"@"):
            by_track[each.track].append(each)
    return {
        track: [each.tick for each in words]
        for track, words in by_track.items()
        if len(words) > 1 and np.mean([not _CHORD_SYMBOL.fullmatch(w.data) for w in words]) > 0.3
    }


def _top_lines(score: Score) -> list[Ints]:
    """For each part, the indices of its highest note at each onset."""
    order = np.argsort(score.part, kind="stable")
    ends_part = np.diff(score.part[order], append=-1) != 0
    is_top = ends_part | (np.diff(score.onset_quarters[order], append=0) > EPSILON_QUARTERS)
    return np.split(order[is_top], np.flatnonzero(ends_part[is_top])[:-1] + 1)


def _distances(times: Floats, ascending: Floats) -> Floats:
    """How far each time is from the nearest of ``ascending``."""
    return np.abs(ascending[np.searchsorted((ascending[:-1] + ascending[1:]) / 2, times)] - times)


def _with_melismas(score: Score, notes: Ints, syllables: Floats) -> Bools:
    """A syllable lasts until a rest of an eighth, or for two bars."""
    onset, end = score.onset_quarters[notes], score.end_quarters[notes]
    has_syllable = _distances(onset, syllables) <= _NEAR_QUARTERS
    phrase_start = np.maximum.accumulate(np.where(onset - np.roll(end, 1) > 0.49, onset, 0))
    latest = np.maximum.accumulate(np.where(has_syllable, onset, -np.inf))
    return (latest >= phrase_start) & (onset - latest < _LONGEST_MELISMA_QUARTERS)
