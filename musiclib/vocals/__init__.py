"""Telling the sung parts of a recording from the instrumental ones."""
