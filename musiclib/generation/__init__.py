"""Composing: sampling a tune from a model within constraints, and saying how it came about."""
