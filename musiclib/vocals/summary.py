"""A row for each recording, for whoever has a folder of them to sort."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields

from musiclib.csv_file import csv_bytes
from musiclib.vocals.detect import Analysis
from musiclib.vocals.timeline import Timeline


@dataclass(frozen=True)
class Summary:
    """One recording's result. What does not exist, or could not be read, is None."""

    file: str
    verdict: str
    confidence: float | None = None
    instrumentalness: float | None = None
    duration_s: float | None = None
    first_vocal_s: float | None = None
    intro_s: float | None = None
    longest_inner_break_s: float | None = None
    error: str | None = None


def summarize(file: str, analysis: Analysis, timeline: Timeline) -> Summary:
    """The row for a recording, from its analysis and a timeline made from that."""
    intro, pause = timeline.longest_section("intro"), timeline.longest_section("break")
    return Summary(
        file,
        timeline.verdict,
        analysis.confidence(timeline),
        timeline.instrumentalness,
        round(timeline.duration_s, 3),
        timeline.first_vocal_s,
        round(intro.duration_s, 3) if intro else None,
        round(pause.duration_s, 3) if pause else None,
    )


def summary_table(summaries: Iterable[Summary]) -> bytes:
    """The rows as a CSV file."""
    return csv_bytes([each.name for each in fields(Summary)], map(astuple, summaries))
