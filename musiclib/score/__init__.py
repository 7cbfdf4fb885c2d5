"""Scores: the one note type, and reading, writing and picturing it."""
