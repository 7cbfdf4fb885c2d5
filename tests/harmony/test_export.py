import csv

import numpy as np
import pytest

from musiclib import MusiclibError
from musiclib.harmony.export import save_embedding
from musiclib.harmony.slices import word
from musiclib.harmony.storage import load_embedding


def test_gensim_reads_the_export_and_finds_the_same_neighbours(tmp_path):
    from gensim.models import KeyedVectors

    ours = load_embedding()
    save_embedding(ours, tmp_path / "vectors.txt")
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "vectors.txt").most_similar("0.4.7")
    assert [word(each.slice) for each in ours.neighbours("C")] == [name for name, _ in theirs]
    distances = [each.distance for each in ours.neighbours("C")]
    assert distances == pytest.approx([1 - cosine for _, cosine in theirs], abs=1e-5)


def test_the_dummy_word_is_exported(small, tmp_path):
    save_embedding(small, tmp_path / "small.txt")
    header, *rows = (tmp_path / "small.txt").read_text().splitlines()
    assert header == "6 8"
    assert [rows[0].split()[0], rows[-1].split()[0]] == ["0.4.7", "UNK"]


def test_the_projector_gets_a_label_for_each_vector(small, tmp_path):
    save_embedding(small, tmp_path / "small.tsv")
    assert np.loadtxt(tmp_path / "small.tsv") == pytest.approx(small.vectors, abs=1e-6)
    with (tmp_path / "small.metadata.tsv").open() as file:
        labels = list(csv.DictReader(file, dialect="excel-tab"))
    assert len(labels) == 5
    assert (labels[0]["name"], labels[0]["quality"]) == ("C", "major")


@pytest.mark.parametrize(
    "name", ["a.mxl", "a.MID", "a.abc", "a.mscz", "a.flac", "a.png", "a.pdf", "a.csv", "a.txt.gz"]
)
def test_the_name_of_another_kind_of_file_is_refused(small, tmp_path, name):
    (tmp_path / name).write_text("precious")
    with pytest.raises(MusiclibError, match="another kind of file"):
        save_embedding(small, tmp_path / name)
    assert (tmp_path / name).read_text() == "precious"


@pytest.mark.parametrize("name", ["mine", "mine.emb", "mine.v2", "mine.bin"])
def test_a_name_of_no_known_kind_gets_the_default_format(small, tmp_path, name):
    save_embedding(small, tmp_path / name)
    assert np.array_equal(load_embedding(tmp_path / name).vectors, small.vectors)


def test_an_embedding_is_not_exported_over_its_own_file(small, tmp_path):
    save_embedding(small, tmp_path / "mine")
    with pytest.raises(MusiclibError, match="one of the inputs"):
        save_embedding(tmp_path / "mine", tmp_path / "mine", default=".txt")
