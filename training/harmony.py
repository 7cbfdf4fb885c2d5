"""Make the shipped embeddings and the preludes' slices: ``python -m training.harmony``."""

import io
from dataclasses import replace

import numpy as np

from musiclib.corpus.builtin import corpus_folder
from musiclib.files import find_files, replace_file
from musiclib.harmony.export import save_embedding
from musiclib.harmony.settings import OURS, PAPER
from musiclib.harmony.slices import SILENCE, beat_slices, transposed
from musiclib.harmony.storage import shipped_file
from musiclib.harmony.train import train_on_slices
from musiclib.score.io.batch import read_scores
from musiclib.score.io.read import read_score
from musiclib.score.model import Ints, Score
from musiclib.score.theory import Key
from training.outside_data import data_folder, read_table

SHIPPED = {
    "ours": replace(OURS, epochs=5),
    "paper": replace(PAPER, epochs=30),
    "shuffled": replace(OURS, epochs=5, shuffled=True),
    "shuffled-within": replace(OURS, epochs=5, shuffled="within"),
}
PRELUDES_CREDIT = (
    "Slices of J. S. Bach's Well-Tempered Clavier I, preludes, from the scores in When in Rome "
    "(Mark Gotham and contributors, github.com/MarkGotham/When-in-Rome). CC BY-SA 4.0."
)

# The folders of music21's corpus that hold tonal music in several voices as MusicXML.
COMPOSERS = (
    *("bach", "beach", "beethoven", "corelli", "cpebach", "handel", "haydn", "johnson_j_r"),
    *("joplin", "liliuokalani", "monteverdi", "mozart", "schubert", "schumann_clara"),
    *("schumann_robert", "verdi", "weber"),
)
QUOTED_SLICES = 12  # this many different slices in a row, in any key, is a quotation


def prelude_slices() -> dict[Key, Ints]:
    """Each prelude's slices in C major or A minor, by its annotated key."""
    folder = data_folder() / "scores" / "wtc"
    by_key = {}
    for row in read_table(folder / "manifest.csv"):
        key = Key.parse(row["home_key"])
        slices = transposed(beat_slices(read_score(folder / row["file"])), key.semitones_to_c)
        by_key[Key.on(key.tonic, key.mode, near_sharps=1)] = slices
    return by_key


def phrases(slices: Ints) -> set[tuple[int, ...]]:
    """Every run of ``QUOTED_SLICES`` slices, ignoring rests and repeated slices."""
    sounding = slices[slices != SILENCE]
    changes = sounding[np.diff(sounding, prepend=-1) != 0].tolist()
    return set(zip(*(changes[start:] for start in range(QUOTED_SLICES)), strict=False))


def without_quotations(pieces: list[Ints], tests: list[Ints]) -> list[Ints]:
    """The pieces that share no phrase with a test piece, in any key."""
    banned = set().union(*(phrases(transposed(each, up)) for each in tests for up in range(12)))
    return [piece for piece in pieces if banned.isdisjoint(phrases(piece))]


def training_scores() -> list[Score]:
    """music21's corpus and the CC0 songs."""
    folders = [*(corpus_folder() / each for each in COMPOSERS), data_folder() / "scores" / "lieder"]
    files = [
        each for each in find_files(folders, {".mxl", ".musicxml", ".xml"}) if "bwv846" not in each
    ]
    return read_scores(files, progress=True, on_error=print)


def training_slices() -> list[Ints]:
    """Their slices, less any piece that is or quotes a prelude."""
    pieces = list(map(beat_slices, training_scores()))
    return without_quotations(pieces, list(prelude_slices().values()))


def main() -> None:
    arrays = {str(key): slices.astype(np.uint16) for key, slices in prelude_slices().items()}
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, version=1, credit=PRELUDES_CREDIT, **arrays)
    replace_file(shipped_file("preludes"), file.getvalue())

    pieces = training_slices()
    print(f"{len(pieces):,} pieces, {sum(map(len, pieces)):,} beats")
    for name, settings in SHIPPED.items():
        embedding = train_on_slices(pieces, settings)
        save_embedding(embedding, shipped_file(name))
        print(f"{name}: {len(embedding.slices):,} slices")


if __name__ == "__main__":
    main()
