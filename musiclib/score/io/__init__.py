"""Scores to and from files: readers, writers, repeats, quantizing and the cache."""
