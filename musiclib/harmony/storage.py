"""The embedding file, a NumPy ``.npz`` that holds no pickle, and the embeddings that ship."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import PACKAGE_DATA, StrPath
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.settings import RANGES, EmbeddingSettings
from musiclib.harmony.slices import HOLDS, SLICE_COUNT

FORMAT = "musiclib-embedding"
VERSION = 1

EmbeddingLike = Embedding | StrPath

LABELS = {
    "ours": "Ours",
    "paper": "Paper’s settings",
    "shuffled-within": "Shuffled within pieces",
    "shuffled": "Shuffled slices",
    "overlap": "Note overlap",
    "overlap-fifths": "Note overlap + fifths",
}
CONTROLS = ("shuffled-within", "shuffled", "overlap", "overlap-fifths")

# The controls that are not trained: a slice's vector is its twelve pitch classes, on or off, with
# this much added a fifth above each.
_FIFTH_WEIGHTS = {"overlap": 0.0, "overlap-fifths": 0.01}
_LARGEST_BYTES = SLICE_COUNT * (RANGES["size"][1] * 4 + 64)


def shipped_file(name: str) -> Path:
    """Locate a file of arrays that ships with the package.

    Parameters
    ----------
    name : str
        A trained embedding's name, ``"preludes"`` or ``"successors"``.

    Returns
    -------
    Path
    """
    return PACKAGE_DATA / f"harmony_{name.replace('-', '_')}.npz"


def load_embedding(source: EmbeddingLike = "ours") -> Embedding:
    """Load an embedding that ships with Musiclib, or one that was saved.

    Parameters
    ----------
    source : str, path or Embedding
        ``"ours"``; ``"paper"``, trained with the settings of Chuan et al. (2018); a control
        (``"shuffled-within"``, ``"shuffled"``, ``"overlap"`` or ``"overlap-fifths"``); or an
        ``.npz`` file from ``save_embedding``. An embedding is returned as it is.

    Returns
    -------
    Embedding

    Examples
    --------
    >>> load_embedding("overlap")
    <Embedding: 4,085 slices in 12 dimensions>
    """
    if isinstance(source, Embedding):
        return source
    if isinstance(source, str) and source in LABELS:
        return _shipped(source)
    try:
        with Path(source).open("rb") as file:
            return parse_embedding(file.read(_LARGEST_BYTES + 1), Path(source).name)
    except OSError as error:
        raise MusiclibError(
            f"{source} cannot be read ({error.strerror}); name a saved embedding "
            f"or one of {', '.join(LABELS)}."
        ) from error


@cache
def _shipped(name: str) -> Embedding:
    if name not in _FIFTH_WEIGHTS:
        return load_embedding(shipped_file(name))
    ours = _shipped("ours")
    notes = HOLDS[ours.slices].astype(np.float32)
    notes += _FIFTH_WEIGHTS[name] * np.roll(notes, 7, axis=1)
    return Embedding(ours.slices, notes, ours.counts, np.zeros(12, np.float32))


def embedding_bytes(embedding: Embedding) -> bytes:
    """Write an embedding in Musiclib's own format.

    Returns
    -------
    bytes
        What ``parse_embedding`` reads.
    """
    settings = asdict(embedding.settings) if embedding.settings else None
    header = {
        "format": FORMAT,
        "version": VERSION,
        "settings": settings,
        "pieces": embedding.pieces,
    }
    file = io.BytesIO()
    np.savez_compressed(
        file,
        header=json.dumps(header),
        slices=embedding.slices.astype(np.uint16),
        counts=embedding.counts,
        vectors=embedding.vectors,
        dummy=embedding.dummy,
    )
    return file.getvalue()


def parse_embedding(content: bytes, name: str) -> Embedding:
    """Read an embedding in Musiclib's own format.

    Parameters
    ----------
    content : bytes
    name : str
        What error messages call the file.

    Returns
    -------
    Embedding
    """
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _LARGEST_BYTES:
                raise MusiclibError(f"{name} unpacks to more than any Musiclib embedding does.")
        return _from_arrays(np.load(io.BytesIO(content), allow_pickle=False), name)
    except MusiclibError:
        raise
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # the archive
        *(KeyError, TypeError, ValueError, OverflowError, MemoryError),  # what it holds
    ) as error:
        raise MusiclibError(
            f"{name} is damaged, or is not an embedding that Musiclib saved as .npz."
        ) from error


def _from_arrays(arrays: np.lib.npyio.NpzFile, name: str) -> Embedding:
    header = json.loads(str(arrays["header"]))
    if header["format"] != FORMAT:
        raise ValueError("another format")
    if header["version"] != VERSION:
        raise MusiclibError(f"{name} was saved by a newer Musiclib; upgrade to open it.")
    slices, counts = (arrays[key].astype(np.int64, casting="safe") for key in ("slices", "counts"))
    vectors, dummy = (
        arrays[key].astype(np.float32, casting="safe") for key in ("vectors", "dummy")
    )
    words, size = vectors.shape
    lengths = np.linalg.norm(vectors.astype(float), axis=1)
    if not (
        words >= 2
        and RANGES["size"][0] <= size <= RANGES["size"][1]
        and slices.shape == counts.shape == np.unique(slices).shape == (words,)
        and dummy.shape == (size,)
        and ((slices > 0) & (slices < SLICE_COUNT) & (counts > 0)).all()
        and ((lengths > 1e-9) & (lengths < 1e9)).all()
        and (np.abs(dummy) < 1e9).all()
    ):
        raise ValueError("arrays that do not fit together")
    settings = EmbeddingSettings(**header["settings"]) if header["settings"] else None
    return Embedding(slices, vectors, counts, dummy, settings, int(header["pieces"]))
