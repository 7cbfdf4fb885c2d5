"""A song's sections, as a DJ or a karaoke host would mark them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

Role = Literal["intro", "vocal", "break", "outro", "instrumental"]
Span = tuple[float, float]

MOST_SECTIONS = 12

_SHORTEST_BREAK_S = 5  # about two bars; a shorter pause is a breath between lines
_SHORTEST_EDGE_S = 1  # for an intro or an outro
_LEAST_SINGING_S = 2  # less, on its own, is a shout or a false alarm


@dataclass(frozen=True)
class Section:
    """A long stretch of a recording with one role.

    Attributes
    ----------
    start_s, end_s : float
        Seconds from the start of the recording.
    role : {"intro", "vocal", "break", "outro", "instrumental"}
        The last is for a whole recording that has no singing.
    """

    start_s: float
    end_s: float
    role: Role

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


def find_sections(sung: Sequence[Span], duration_s: float) -> tuple[Section, ...]:
    """At most ``MOST_SECTIONS`` that cover a recording, given its sung spans in order.

    Examples
    --------
    >>> [each.role for each in find_sections([(8, 20), (21, 40), (55, 80)], 90)]
    ['intro', 'vocal', 'break', 'vocal', 'outro']
    """
    passages = _passages(sung, least_singing_s=min(_LEAST_SINGING_S, duration_s / 4))
    if not passages:
        return (Section(0.0, duration_s, "instrumental"),)
    first_s, last_s = passages[0][0], passages[-1][1]
    others = [Section(0.0, first_s, "intro"), Section(last_s, duration_s, "outro")]
    others = [each for each in others if each.duration_s >= _SHORTEST_EDGE_S]
    breaks = [Section(before[1], after[0], "break") for before, after in pairwise(passages)]
    breaks.sort(key=lambda each: each.duration_s, reverse=True)
    others += breaks[: (MOST_SECTIONS - 1 - len(others)) // 2]

    edges = sorted({0.0, duration_s, *(t for each in others for t in (each.start_s, each.end_s))})
    roles: dict[float, Role] = {each.start_s: each.role for each in others}
    return tuple(Section(start, end, roles.get(start, "vocal")) for start, end in pairwise(edges))


def _passages(sung: Sequence[Span], *, least_singing_s: float) -> list[Span]:
    """The spans joined across short pauses, less those with too little singing in them."""
    groups: list[list[Span]] = []
    for span in sung:
        if not groups or span[0] - groups[-1][-1][1] >= _SHORTEST_BREAK_S:
            groups.append([])
        groups[-1].append(span)
    return [
        (group[0][0], group[-1][1])
        for group in groups
        if sum(end - start for start, end in group) >= least_singing_s
    ]
