"""See, hear and question three ideas from music computing.

>>> import musiclib
>>> score = musiclib.read_score("minuet.mxl")  # doctest: +SKIP
>>> str(score.key)  # doctest: +SKIP
'G major'

Each name loads its module when first used, so importing the package costs nothing.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
