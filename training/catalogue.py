"""Build the library's catalogue from the sources' indexes: ``python -m training.catalogue``."""

import csv
import gzip
import io
import re
from collections.abc import Iterator
from dataclasses import astuple, fields
from pathlib import PurePosixPath

from musiclib.corpus.catalogue import CATALOGUE_FILE, Entry
from musiclib.corpus.terms import words
from musiclib.files import replace_file
from musiclib.score.io.batch import read_scores
from training.catalogue_titles import MISFILED, renamed
from training.outside_data import data_folder, read_table

_FULL_NAMES = (
    "Bach, Johann Sebastian; Balakirev, Mily; Beethoven, Ludwig van; Brahms, Johannes; "
    "Chopin, Frédéric; Debussy, Claude; Dvořák, Antonín; Glinka, Mikhail; Grieg, Edvard; "
    "Haydn, Joseph; Liszt, Franz; Medtner, Nikolai; Mozart, Wolfgang Amadeus; Prokofiev, Sergei; "
    "Rachmaninoff, Sergei; Ravel, Maurice; Schubert, Franz; Schumann, Robert; Scriabin, Alexander; "
    "Tchaikovsky, Pyotr Ilyich"
)
_COMPOSERS = {words(name)[0]: name for name in _FULL_NAMES.split("; ")}

# For each DCML folder, a pattern for its file names and the title that they stand for.
_DCML_TITLES = {
    "beethoven_piano_sonatas": (r"0?(\d+)-(\d)", r"Piano Sonata No. \1, movement \2"),
    "chopin_mazurkas": (r"BI([\d-]+)(?:op0?(\d+)-?(\d*))?", r"Mazurka, Op. \2 No. \3 (B. \1)"),
    "debussy_corpus": (r"l0*([\d-]*)_(.*)", r"\2 (L. \1)"),
    "dvorak_silhouettes": (r"op0?(\d+)n0?(\d+)", r"Silhouettes, Op. \1 No. \2"),
    "grieg_lyric_pieces": (r"op0?(\d+)n0?(\d+)", r"Lyric Pieces, Op. \1 No. \2"),
    "liszt_pelerinage": (r"([\d.]+)_(.*)", r"\2 (Années de pèlerinage, S. \1)"),
    "medtner_tales": (r"op0?(\d+)n0?(\d+)", r"Tales, Op. \1 No. \2"),
    "mozart_sonatas": (r"K(\d+)-(\d)", r"Piano Sonata K. \1, movement \2"),
    "schumann_kinderszenen": (r"n0?(\d+)", r"Kinderszenen, Op. 15 No. \1"),
    "tchaikovsky_seasons": (r"op37a0?(\d+)", r"The Seasons, Op. 37a No. \1"),
}


def _files(index: str) -> Iterator[tuple[list[str], tuple[str, str]]]:
    """Each file's path as readable steps, and its path and hash."""
    for row in read_table(data_folder() / "indexes" / f"{index}-files.csv"):
        steps = PurePosixPath(row["path"].removeprefix("scores/")).with_suffix("").parts
        readable = [step.replace("_", " ").strip() for step in steps]
        yield readable, (row["path"], row["git_blob_sha1"])


def _lieder() -> Iterator[Entry]:
    folder = data_folder() / "scores/lieder"
    rows = read_table(folder / "manifest.csv")
    scores = read_scores([folder / row["file"] for row in rows], progress=True)
    parts = {row["path"]: score.part_names for row, score in zip(rows, scores, strict=True)}
    for (composer, collection, song, *_), file in _files("lieder"):
        number, title = re.fullmatch(r"(?:0*(\d+[a-z]?) )?(.*)", song).groups()  # type: ignore[union-attr]
        place = f"{collection}, no. {number}" if number else collection
        title = f"{title} ({place})" if collection else song
        yield Entry("lieder", *file, composer, title, _forces(parts[file[0]]))


def _forces(part_names: tuple[str, ...]) -> str:
    accompanying = re.compile(r"staff \d|piano|klavier", re.I)
    instruments = re.compile(r"viol|cello|flute|flûte|clarinet|horn|guitar|harp", re.I)
    soloists = [name for name in part_names if not accompanying.search(name)]
    singers = [name for name in soloists if not instruments.search(name)]
    forces = "Voices" if len(singers) > 1 else "Voice"
    forces += ", instruments" * (len(singers) < len(soloists))
    return forces + " and piano" * (len(soloists) < len(part_names))


def _quartets() -> Iterator[Entry]:
    # Folder names lose the slash of K.421/417b and the colon of Hob.III:31; the index keeps them.
    with (data_folder() / "indexes/stringquartets-scores.tsv").open(encoding="utf-8") as index:
        names = {f"sq{row['id']}": row["name"] for row in csv.DictReader(index, delimiter="\t")}
    for (composer, *work, stem), file in _files("stringquartets"):
        title = names.get(stem, ", ".join(work))
        yield Entry("quartets", *file, composer, title, "String quartet")


def _asap() -> Iterator[Entry]:
    for (composer, *work, _), file in _files("asap-dataset"):
        title = ", ".join(work).replace("bwv", "BWV").replace(" op ", " Op. ")
        yield Entry("asap", *file, _COMPOSERS[composer.lower()], title, "Piano")


def _dcml() -> Iterator[Entry]:
    for _, file in _files("piano_corpora_dcml"):
        path = PurePosixPath(file[0])
        title = re.sub(*_DCML_TITLES[path.parent.name], path.stem).replace("_", " ")
        title = re.sub(r",? (Op|No)\. (?= )| \(L\. \)", "", title)
        composer = _COMPOSERS[path.parent.name.split("_")[0]]
        yield Entry("dcml", *file, composer, title[0].upper() + title[1:], "Piano")


def _in_natural_order(entry: Entry) -> list[str]:
    return [
        word.zfill(6) if word.isdigit() else word
        for word in words(f"{entry.composer} {entry.title}")
    ]


def main() -> None:
    listed = [*_lieder(), *_quartets(), *_asap(), *_dcml()]
    kept = [renamed(entry) for entry in listed if MISFILED not in entry.path]
    entries = sorted(kept, key=_in_natural_order)
    text = io.StringIO()
    csv.writer(text).writerows([[each.name for each in fields(Entry)], *map(astuple, entries)])
    replace_file(CATALOGUE_FILE, gzip.compress(text.getvalue().encode(), mtime=0))


if __name__ == "__main__":
    main()
