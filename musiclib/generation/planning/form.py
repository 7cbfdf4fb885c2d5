"""Forms such as A A' B A': reading one that is asked for, and naming that of a finished tune."""

import re
from dataclasses import dataclass
from itertools import pairwise
from string import ascii_uppercase

from musiclib.errors import MusiclibError
from musiclib.generation.events import Events

LEARNED_FORM, NO_FORM = "learned", "none"

_MOST_SECTIONS = 32
_SAME, _VARIED = 0.9, 0.45  # the share of two phrases that agrees, in pitch and time
_LETTERS_REMEMBERED = 26


@dataclass(frozen=True)
class Section:
    """One label of a form, such as ``A'``, and its bars, counted from 0."""

    label: str
    first_bar: int
    stop_bar: int

    @property
    def letter(self) -> str:
        """The label without its primes."""
        return self.label[0]

    @property
    def bars(self) -> int:
        """Its length."""
        return self.stop_bar - self.first_bar


def parse_form(text: str) -> list[str]:
    """The labels of a form, in which a prime marks a phrase that returns with another ending.

    >>> parse_form("aa'b A’")
    ['A', "A'", 'B', "A'"]
    """
    letters = re.sub("[’\N{PRIME}]", "'", re.sub(r"[\s,-]", "", text.upper()))
    labels = re.findall("[A-Z]'{0,3}", letters)
    if "".join(labels) != letters or not 1 <= len(labels) <= _MOST_SECTIONS:
        raise MusiclibError(
            f"“{text[:40]}” is not a form; write one like AABA or AA'BA', or else "
            f"{LEARNED_FORM} or {NO_FORM}."
        )
    return labels


def printed(label: str) -> str:
    """A label with true primes."""
    return label.replace("'", "\N{PRIME}")


def sections_of(labels: list[str], bars: int) -> list[Section]:
    """The form in equal sections. The last takes any bars that are left over."""
    if bars < len(labels):
        raise MusiclibError(f"A form of {len(labels)} sections needs at least as many bars.")
    edges = [*range(0, bars, bars // len(labels))][: len(labels)]
    spans = pairwise([*edges, bars])
    return [Section(label, *span) for label, span in zip(labels, spans, strict=True)]


def name_phrases(events: Events, starts: list[int], bar: int) -> list[str]:
    """A label for each phrase, by how much of an earlier one it repeats.

    >>> import numpy as np
    >>> events = Events(np.array([60, 62, 60, 64, 67, 69, 60, 62]), np.full(8, 48))
    >>> name_phrases(events, [0, 96, 192, 288], bar=96)
    ['A', "A'", 'B', 'A']
    """
    spans = list(pairwise([*starts, events.end]))
    labels: list[str] = []
    firsts: dict[str, tuple[int, int]] = {}  # where each label was first given
    letters = 0
    for span in spans:
        recent = list(firsts)[-_LETTERS_REMEMBERED:]
        shares = {each: _agreement(events, firsts[each], span, bar) for each in recent}
        label = max(shares, key=shares.__getitem__, default="")
        if shares.get(label, 0) < _VARIED:
            label, letters = ascii_uppercase[letters % 26], letters + 1
            firsts = {each: at for each, at in firsts.items() if each[0] != label}
        elif shares[label] < _SAME:
            label = label[0] + "'" * min(sum(each[0] == label[0] for each in firsts), 3)
        firsts.setdefault(label, span)
        labels.append(label)
    return labels


def _agreement(events: Events, early: tuple[int, int], late: tuple[int, int], bar: int) -> float:
    """The share of the longer phrase's notes that the other has, with their beats lined up."""
    onsets, pitches = events.note_onsets, events.pitches
    first, second = (slice(*onsets.searchsorted(span)) for span in (early, late))
    codes = 128 * onsets + pitches
    step = max(bar // 2, 1)
    lag = step * round((late[0] - early[0]) / step)
    shared = set(codes[first].tolist()) & set((codes[second] - 128 * lag).tolist())
    return len(shared) / max(len(codes[first]), len(codes[second]), 1)
