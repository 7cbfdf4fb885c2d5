"""A recording's vocal and instrumental segments, and the scores that follow from them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from musiclib.errors import MusiclibError
from musiclib.vocals.sections import Role, Section, find_sections

Label = Literal["vocal", "instrumental"]
LABELS: tuple[Label, ...] = get_args(Label)
INSTRUMENTAL_FROM = 0.6

_TIME = re.compile(r"\d{1,9}(:[0-5]?\d){0,2}([.,]\d*)?|[.,]\d+")


@dataclass(frozen=True)
class Segment:
    """A stretch of a recording with one label.

    Attributes
    ----------
    start_s, end_s : float
        Seconds from the start of the recording.
    label : {"vocal", "instrumental"}

    Examples
    --------
    >>> Segment(4.0, 8.5, "vocal").duration_s
    4.5
    """

    start_s: float
    end_s: float
    label: Label

    def __post_init__(self) -> None:
        if self.label not in LABELS:
            raise MusiclibError("A segment's label must be vocal or instrumental.")
        if not 0 <= self.start_s < self.end_s < math.inf:
            raise MusiclibError("A segment must start at 0 or later, and end after it starts.")

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    def replaced_by(self, new: "Segment") -> tuple["Segment", "Segment"]:
        """The corrections that put ``new`` in this one's place. Time given up changes label."""
        return replace(self, label=LABELS[1 - LABELS.index(new.label)]), new


@dataclass(frozen=True)
class Timeline:
    """Where a recording is vocal, instrumental and silent.

    Attributes
    ----------
    duration_s : float
    segments : tuple of Segment
        In order, and never overlapping. A gap between them is silence.

    Examples
    --------
    >>> print(Timeline(20, (Segment(0, 5, "instrumental"), Segment(5, 20, "vocal"))))
    vocal (25% instrumental, first vocal at 0:05)
    """

    duration_s: float
    segments: tuple[Segment, ...]

    def __str__(self) -> str:
        if self.instrumentalness is None:
            return "silent"
        facts = [f"{self.percent}% instrumental"]
        if self.first_vocal_s is not None:
            facts.append(f"first vocal at {clock(self.first_vocal_s)}")
            if longest := self.longest_section("break"):
                facts.append(f"longest break {clock(longest.start_s)} to {clock(longest.end_s)}")
        return f"{self.verdict} ({', '.join(facts)})"

    def labelled(self, label: Label) -> list[Segment]:
        """The segments of one kind."""
        return [segment for segment in self.segments if segment.label == label]

    @property
    def instrumentalness(self) -> float | None:
        """The instrumental share of the time that is not silent; None if all of it is."""
        if not self.segments:
            return None
        instrumental_s = sum(segment.duration_s for segment in self.labelled("instrumental"))
        return round(instrumental_s / sum(segment.duration_s for segment in self.segments), 6)

    @property
    def percent(self) -> int:
        """The score to show: rounded down, so that a vocal verdict never stands beside 60%."""
        return int(round(100 * (self.instrumentalness or 0), 4))

    @property
    def instrumental(self) -> bool | None:
        """Whether at least 60% is instrumental, as in Musixmatch's article. None if silent."""
        return None if (share := self.instrumentalness) is None else share >= INSTRUMENTAL_FROM

    @property
    def verdict(self) -> str:
        """The verdict as a word."""
        return {None: "silent", True: "instrumental", False: "vocal"}[self.instrumental]

    @property
    def first_vocal_s(self) -> float | None:
        """When a voice is first heard."""
        return min((segment.start_s for segment in self.labelled("vocal")), default=None)

    @property
    def longest_break(self) -> Segment | None:
        """The longest instrumental segment, be it the introduction, a solo or the ending."""
        return max(self.labelled("instrumental"), key=lambda each: each.duration_s, default=None)

    @property
    def sections(self) -> tuple[Section, ...]:
        """The intro, vocal passages, breaks and outro: a dozen at most, and none if silent."""
        sung = [(each.start_s, each.end_s) for each in self.labelled("vocal")]
        return find_sections(sung, self.duration_s) if self.segments else ()

    def longest_section(self, role: Role) -> Section | None:
        """The longest section with this role, if there is one."""
        sections = (each for each in self.sections if each.role == role)
        return max(sections, key=lambda each: each.duration_s, default=None)

    def corrected(self, *corrections: Segment) -> "Timeline":
        """Relabel stretches of the timeline.

        Parameters
        ----------
        *corrections : Segment
            Each replaces whatever was there, in turn, and joins neighbours with the same label.

        Returns
        -------
        Timeline
            A new timeline. This one is unchanged.
        """
        segments = self.segments
        for new in corrections:
            if new.start_s >= self.duration_s:
                continue
            before = [each for each in segments if each.start_s < new.start_s]
            after = [each for each in segments if each.end_s > new.end_s]
            before[-1:] = [replace(s, end_s=min(s.end_s, new.start_s)) for s in before[-1:]]
            after[:1] = [replace(s, start_s=max(s.start_s, new.end_s)) for s in after[:1]]
            segments = (*before, replace(new, end_s=min(new.end_s, self.duration_s)), *after)
        return Timeline(self.duration_s, _joined(segments))

    def as_dict(self) -> dict[str, Any]:
        """The fields that ``musiclib vocals --json`` prints."""
        longest = self.longest_break
        return {
            "duration_s": self.duration_s,
            "instrumentalness": self.instrumentalness,
            "instrumental": self.instrumental,
            "first_vocal_s": self.first_vocal_s,
            "longest_break_s": longest and round(longest.duration_s, 3),
            "segments": [vars(segment).copy() for segment in self.segments],
            "sections": [vars(section).copy() for section in self.sections],
        }


def clock(time_s: float) -> str:
    """A time as a player shows it, such as ``3:07``."""
    minutes, seconds = divmod(int(time_s), 60)
    return f"{minutes}:{seconds:02}"


def parse_time(text: str) -> float:
    """Read a time as people type it.

    Parameters
    ----------
    text : str
        Seconds, minutes and seconds, or hours, minutes and seconds, with a decimal point or comma.

    Returns
    -------
    float
        Seconds.

    Examples
    --------
    >>> [parse_time(text) for text in ("0:15", "1:02.5", "12,5", "12.5")]
    [15.0, 62.5, 12.5, 12.5]
    """
    if not _TIME.fullmatch(text.strip()):
        raise MusiclibError("Write a time as seconds or as minutes:seconds, such as 12.5 or 1:02.")
    fields = reversed(text.replace(",", ".").split(":"))
    return round(sum(float(field) * 60**place for place, field in enumerate(fields)), 6)


def _joined(segments: Iterable[Segment]) -> tuple[Segment, ...]:
    joined: list[Segment] = []
    for segment in segments:
        if joined and (joined[-1].end_s, joined[-1].label) == (segment.start_s, segment.label):
            segment = replace(segment, start_s=joined.pop().start_s)
        joined.append(segment)
    return tuple(joined)
