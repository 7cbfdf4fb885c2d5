"""Writing an embedding for Musiclib, for gensim, or for the TensorFlow Embedding Projector."""

import mimetypes
import os
from collections.abc import Iterable
from pathlib import Path
from typing import cast

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import StrPath, check_output, replace_file
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.names import chord
from musiclib.harmony.slices import word
from musiclib.harmony.storage import LABELS, EmbeddingLike, embedding_bytes, load_embedding
from musiclib.score.theory import spell

DUMMY_WORD = "UNK"

_ANY_BYTES = "application/octet-stream"
_OTHER_SUFFIXES = (
    *(".mscz", ".mscx", ".sib", ".mus", ".musx", ".dorico", ".ly", ".mei", ".lab", ".sf2"),
    *(".md", ".docx", ".xlsx", ".pptx", ".ipynb", ".npy"),
)


def word2vec_text(embedding: Embedding) -> bytes:
    """Write an embedding in word2vec's text format.

    Returns
    -------
    bytes
        A slice is written like ``0.4.7``, and the dummy word, if there is one, as ``UNK``.
    """
    words, vectors = list(map(word, embedding.slices)), embedding.vectors
    if embedding.dummy.any():
        words, vectors = [*words, DUMMY_WORD], np.vstack([vectors, embedding.dummy])
    rows = map(" ".join, zip(words, _numbers(vectors, " "), strict=True))
    return _lines([f"{len(words)} {vectors.shape[1]}", *rows])


def projector_vectors(embedding: Embedding) -> bytes:
    """Write the Embedding Projector's table of vectors.

    Returns
    -------
    bytes
        Tab-separated text, with a row for each slice.
    """
    return _lines(_numbers(embedding.vectors, "\t"))


def projector_labels(embedding: Embedding) -> bytes:
    """Write the Embedding Projector's metadata.

    Returns
    -------
    bytes
        Tab-separated text: a header, then a row for each row of ``projector_vectors``.
    """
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


def check_embedding_output(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse a name under which saving an embedding would fail, or destroy other work.

    Parameters
    ----------
    path : path
        Its folder must exist, and its suffix must not be that of another kind of file.
    inputs : iterable of paths
        The files and folders that the embedding comes from, which must not be overwritten.
    """
    inputs = list(inputs)
    check_output(path, inputs)
    suffix = Path(path).suffix.lower()
    if suffix == ".tsv":
        check_output(_labels_file(path), inputs)
    if suffix not in _WRITERS and _names_another_format(suffix):
        raise MusiclibError(
            f"{path} is the name of another kind of file; "
            "end an embedding's name in .npz, .txt, .vec or .tsv."
        )
    if not os.path.isdir(Path(path).parent):  # noqa: PTH112 (never raises)
        raise MusiclibError(f"{path} cannot be written: its folder does not exist.")


def save_embedding(embedding: EmbeddingLike, path: StrPath, *, default: str = ".npz") -> None:
    """Write an embedding in the format that the path's suffix names.

    Parameters
    ----------
    embedding : Embedding, name or path
        As ``load_embedding`` takes it. Its own file is never overwritten.
    path : path
        ``.npz`` for Musiclib, ``.txt`` or ``.vec`` for gensim, or ``.tsv`` for the Embedding
        Projector, whose labels go beside ``NAME.tsv`` in ``NAME.metadata.tsv``. The suffix of
        another kind of file, such as a score's, is refused.
    default : str
        The suffix whose format is written when that of ``path`` names none.

    Examples
    --------
    >>> save_embedding("ours", "vectors.txt")  # doctest: +SKIP
    """
    is_file = not isinstance(embedding, Embedding) and embedding not in LABELS
    check_embedding_output(path, [cast(StrPath, embedding)] if is_file else [])
    embedding = load_embedding(embedding)
    write = _WRITERS.get(Path(path).suffix.lower(), _WRITERS[default])
    replace_file(path, write(embedding))
    if write is projector_vectors:
        replace_file(_labels_file(path), projector_labels(embedding))


def _labels_file(path: StrPath) -> Path:
    return Path(path).with_suffix(".metadata.tsv")


def _names_another_format(suffix: str) -> bool:
    from musiclib.audio.decode import AUDIO_SUFFIXES
    from musiclib.score.io.read import SCORE_SUFFIXES

    known = mimetypes.MimeTypes()  # Python's own table, which is the same on every system
    media_type = known.types_map[True].get(suffix, _ANY_BYTES)
    return media_type != _ANY_BYTES or suffix in {
        *SCORE_SUFFIXES,
        *AUDIO_SUFFIXES,
        *known.encodings_map,
        *_OTHER_SUFFIXES,
    }


def _numbers(vectors: np.ndarray, separator: str) -> list[str]:
    template = separator.join(["%.7g"] * vectors.shape[1])
    return [template % tuple(row) for row in vectors.tolist()]


def _lines(rows: list[str]) -> bytes:
    return "".join(f"{row}\n" for row in rows).encode()
