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
    "read_scores": "score.batch",
    "melody": "score.melody",
    "song_image": "score.image",
    "engrave": "score.engrave",
    "synthesize": "audio.synth",
    "write_score": "convert",
    "convert_file": "convert",
    "builtin_set": "corpus.builtin",
    "search_library": "corpus.catalogue",
    "download_scores": "corpus.download",
    "generate": "markov.compose",
    "compose": "markov.compose",
    "Recipe": "markov.recipe",
    "Repertoire": "markov.repertoire",
    "evaluate": "markov.evaluation",
    "explain": "markov.explain",
    "order_lab": "markov.lab",
    "parse_notes": "markov.typed",
    "train_embedding": "harmony.train",
    "load_embedding": "harmony.storage",
    "save_embedding": "harmony.export",
    "Embedding": "harmony.embedding",
    "EmbeddingSettings": "harmony.settings",
    "beat_slices": "harmony.slices",
    "chord_name": "harmony.names",
    "chord_distances": "harmony.chords",
    "key_distances": "harmony.keys",
    "solve_analogy": "harmony.analogy",
    "replace_slices": "harmony.replace",
    "key_path": "harmony.key_path",
    "harmony_report": "harmony.report",
    "detect_vocals": "vocals.detect",
    "analyse_vocals": "vocals.detect",
    "Segment": "vocals.timeline",
    "Timeline": "vocals.timeline",
    "write_labels": "vocals.labels",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'musiclib' has no attribute {name!r}")
    return getattr(import_module(f"musiclib.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
