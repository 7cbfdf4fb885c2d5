"""Finding the line that a listener would sing. ``docs/melody.md`` gives the method."""

from musiclib.score.melody.choice import (
    MelodyChoice,
    find_melody,
    find_top_line,
    melody,
    top_line,
)
from musiclib.score.melody.rests import without_long_rests

__all__ = [
    "MelodyChoice",
    "find_melody",
    "find_top_line",
    "melody",
    "top_line",
    "without_long_rests",
]
