"""Harmonic analysis: the local key, chord and Roman numeral of each beat of a piece."""
