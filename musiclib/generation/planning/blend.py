"""Sharing a guide's phrases among a few pieces, so that each of them is heard in the tune."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

from musiclib.generation.events import Events
from musiclib.generation.grid import Grid
from musiclib.generation.planning.form import name_phrases
from musiclib.generation.planning.guide import Guide, guide_from
from musiclib.generation.planning.templates import Template

MOST_BLENDED = 5  # with more pieces than this, a tune is in their style and no blend of them

_PHRASE_BARS = 2


def blended(guide: Guide, own: Template, pieces: Sequence[Template], grid: Grid) -> Guide:
    """The guide with its phrases taken from each piece in turn, and its ending left alone.

    A phrase that comes back is replaced wherever it does, so the form stays.
    """
    others = [each for each in pieces if each is not own and each.grid.mode == grid.mode]
    if not others or len(pieces) > MOST_BLENDED:
        return guide
    size, events = _PHRASE_BARS * grid.bar, guide.events
    starts = list(range(0, events.end, size))
    labels = name_phrases(events, starts, grid.bar)
    sources = cycle([own, *others])
    borrowed: dict[str, Events | None] = {}
    used = dict.fromkeys(others, 0)
    phrases = []
    for start, label in zip(starts, labels, strict=True):
        if label[0] not in borrowed:
            source = next(sources)
            borrowed[label[0]] = None
            if source is not own:
                borrowed[label[0]] = _phrase_of(source, used[source], own, grid)
                used[source] += 1
        phrase = events.between(start, min(start + size, events.end))
        if (other := borrowed[label[0]]) is not None and phrase.end == size:
            if len(label) == 1 and label != labels[-1]:
                phrase = other
            else:
                phrase = Events.join([other.between(0, grid.bar), phrase.between(grid.bar, size)])
        phrases.append(phrase)
    return replace(guide, events=Events.join(phrases), is_quoted=True)


def _phrase_of(source: Template, number: int, own: Template, grid: Grid) -> Events:
    """One of a piece's phrases, in this meter and pickup and in the octave nearest to ``own``."""
    whole = replace(grid, bars=max(source.grid.bars, _PHRASE_BARS))
    size = _PHRASE_BARS * grid.bar
    start = number % (whole.bars // _PHRASE_BARS) * size
    octaves = round((own.mean_pitch - source.mean_pitch) / 12)
    return guide_from(source, whole).events.between(start, start + size).transposed(12 * octaves)
