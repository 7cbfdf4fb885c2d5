"""LiteRT, which runs the detectors' networks. It is imported late, as some systems lack it."""

from importlib import import_module
from types import ModuleType

from musiclib.errors import MusiclibError


def litert(module: str = "interpreter") -> ModuleType:
    """Import a module of ``ai_edge_litert``, or raise a ``MusiclibError`` that says why not."""
    try:
        return import_module(f"ai_edge_litert.{module}")
    except ImportError as error:
        raise MusiclibError(
            "Finding vocals needs LiteRT (ai-edge-litert), which cannot be loaded here; "
            "it has no current build for Intel Macs."
        ) from error
