"""See, hear and question three ideas from music computing.

>>> import musiclib
>>> score = musiclib.read_score("minuet.mxl")  # doctest: +SKIP
>>> str(score.key)  # doctest: +SKIP
'G major'

Each name loads its module when first used, so importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "MusiclibError": "errors",
    "Key": "score.theory",
    "Meter": "score.theory",
    "Score": "score.model",
    "read_score": "score.read",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'musiclib' has no attribute {name!r}")
    return getattr(import_module(f"musiclib.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
