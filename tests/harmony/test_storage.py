import io
import json
import pickle
import zipfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musiclib import MusiclibError
from musiclib.harmony.export import save_embedding, word2vec_text
from musiclib.harmony.storage import embedding_bytes, load_embedding, parse_embedding


def altered(embedding, **changes):
    file = io.BytesIO()
    np.savez(file, **dict(np.load(io.BytesIO(embedding_bytes(embedding)))) | changes)
    return file.getvalue()


def test_a_saved_embedding_comes_back_exactly(small, tmp_path):
    save_embedding(small, tmp_path / "mine.NPZ")
    loaded = load_embedding(tmp_path / "mine.NPZ")
    for name in ("slices", "vectors", "counts", "dummy"):
        assert np.array_equal(getattr(loaded, name), getattr(small, name))
    assert (loaded.settings, loaded.pieces) == (small.settings, 20)


def test_a_pickle_is_never_run(small, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    for content in (pickle.dumps(Trap()), altered(small, header=np.array([Trap()]))):
        with pytest.raises(MusiclibError, match="not an embedding"):
            parse_embedding(content, "trap.npz")
    assert not (tmp_path / "sprung").exists()


def test_a_newer_version_says_so(small):
    header = json.dumps({"format": "musiclib-embedding", "version": 2})
    with pytest.raises(MusiclibError, match="newer Musiclib"):
        parse_embedding(altered(small, header=header), "new.npz")


@pytest.mark.parametrize(
    "change",
    [
        {"vectors": np.full((5, 8), np.nan, np.float32)},
        {"vectors": np.zeros((5, 8), np.float32)},
        {"vectors": np.ones((4, 8), np.float32)},
        {"slices": np.array([1, 2, 3, 4, 4096])},
        {"slices": np.array([1, 2, 3, 4, 4])},
        {"counts": np.array(["a"] * 5)},
        {"header": "[]"},
    ],
)
def test_arrays_that_make_no_embedding_are_refused(small, change):
    with pytest.raises(MusiclibError, match="damaged"):
        parse_embedding(altered(small, **change), "odd.npz")


def test_a_small_file_that_unpacks_to_a_large_one_is_refused():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("vectors.npy", bytes(20_000_000))
    with pytest.raises(MusiclibError, match="unpacks to more"):
        parse_embedding(file.getvalue(), "large.npz")


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_a_damaged_file_is_refused_or_unharmed(small, where, flip):
    content = bytearray(embedding_bytes(small))
    index = int(where * len(content))
    with pytest.raises(MusiclibError):
        parse_embedding(bytes(content[:index]), "short.npz")
    content[index] ^= flip
    try:
        assert np.array_equal(parse_embedding(bytes(content), "bent.npz").vectors, small.vectors)
    except MusiclibError as error:
        assert "bent.npz" in str(error)  # noqa: PT017


@pytest.mark.parametrize("name", ["trained", "shuffled"])
def test_embeddings_saved_by_the_first_release_open_as_they_did(name):
    folder = Path(__file__).parent / "released"
    expected = json.loads((folder / "expected.json").read_bytes())[name]
    embedding = load_embedding(folder / f"{name}.npz")
    assert str(embedding) == expected["description"]
    assert expected["settings"].items() <= asdict(embedding.settings).items()
    assert embedding.counts.tolist() == expected["counts"]
    nearest = embedding.neighbours(embedding.slices[0], count=3)
    assert [each.name for each in nearest] == expected["neighbours"]
    exported = (folder / f"{name}.txt").read_text().splitlines()
    assert word2vec_text(embedding).decode().splitlines() == exported
