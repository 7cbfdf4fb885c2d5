"""Chords and keys; and word2vec on slices of music, after Chuan, Agres and Herremans (2018).

"From context to concept: exploring semantic relationships in music with word2vec",
arXiv:1811.12408. A slice is the set of pitch classes that sound during a beat.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
