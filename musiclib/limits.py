"""How much input is accepted. Pages share a small server, so they take less than commands."""

from dataclasses import dataclass

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Limits:
    """The largest score, once unpacked and unfolded, and the longest sound."""

    score_bytes: int
    notes: int
    audio_s: int


COMMAND_LIMITS = Limits(score_bytes=150 * MEGABYTE, notes=1_000_000, audio_s=2 * 60 * 60)
PAGE_LIMITS = Limits(score_bytes=30 * MEGABYTE, notes=200_000, audio_s=20 * 60)
