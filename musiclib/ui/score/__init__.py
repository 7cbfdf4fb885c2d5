"""The parts of the Score page."""

from musiclib.ui.score.link import ScoreLink

__all__ = ["ScoreLink"]
