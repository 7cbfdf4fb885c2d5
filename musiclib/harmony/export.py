"""Writing an embedding for Musiclib, for gensim, or for the TensorFlow Embedding Projector."""

from pathlib import Path

import numpy as np

from musiclib.files import StrPath, replace_file
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.names import chord
from musiclib.harmony.slices import word
from musiclib.harmony.storage import embedding_bytes
from musiclib.score.theory import spell

DUMMY_WORD = "UNK"


def word2vec_text(embedding: Embedding) -> bytes:
    """word2vec's text format. A slice is written ``0.4.7``, and any dummy word ``UNK``."""
    words, vectors = list(map(word, embedding.slices)), embedding.vectors
    if embedding.dummy.any():
        words, vectors = [*words, DUMMY_WORD], np.vstack([vectors, embedding.dummy])
    rows = map(" ".join, zip(words, _numbers(vectors, " "), strict=True))
    return _lines([f"{len(words)} {vectors.shape[1]}", *rows])


def projector_vectors(embedding: Embedding) -> bytes:
    """The Embedding Projector's table of vectors."""
    return _lines(_numbers(embedding.vectors, "\t"))


def projector_labels(embedding: Embedding) -> bytes:
    """The Embedding Projector's metadata, a row for each row of ``projector_vectors``."""
    rows = ["name\tslice\tnotes\troot\tquality\tcount"]
    for slice_, count in zip(embedding.slices.tolist(), embedding.counts, strict=True):
        named = chord(slice_)
        cells = named.name, word(slice_), named.notes, spell(named.fifths[0])
        rows.append("\t".join([*cells, named.quality, str(count)]))
    return _lines(rows)


_WRITERS = {
    ".npz": embedding_bytes,
    ".txt": word2vec_text,
    ".vec": word2vec_text,
    ".tsv": projector_vectors,
}


def save_embedding(embedding: Embedding, path: StrPath, *, default: str = ".npz") -> None:
    """Write ``.npz`` for Musiclib, ``.txt`` or ``.vec`` for gensim, or ``.tsv`` for the Projector.

    ``NAME.tsv`` gets its labels beside it, in ``NAME.metadata.tsv``. Any other name gets the
    ``default`` format.
    """
    write = _WRITERS.get(Path(path).suffix.lower(), _WRITERS[default])
    replace_file(path, write(embedding))
    if write is projector_vectors:
        replace_file(Path(path).with_suffix(".metadata.tsv"), projector_labels(embedding))


def _numbers(vectors: np.ndarray, separator: str) -> list[str]:
    template = separator.join(["%.7g"] * vectors.shape[1])
    return [template % tuple(row) for row in vectors.tolist()]


def _lines(rows: list[str]) -> bytes:
    return "".join(f"{row}\n" for row in rows).encode()
