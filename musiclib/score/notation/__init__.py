"""Laying played notes out as notation: staves, voices, note values, beams and spelling."""
