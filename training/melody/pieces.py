"""Pieces whose melody is known, split into training, validation and test sets."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import symusic
from lxml import etree

from musiclib.corpus.builtin import builtin_set, corpus_folder
from musiclib.score.io.read import parse_scores, read_score
from musiclib.score.melody import find_top_line
from musiclib.score.melody.lines import top_notes
from musiclib.score.model import Ints, Score
from training.outside_data import data_folder, read_table

Split = Literal["training", "validation", "test"]

_INSTRUMENTAL_SPLITS: dict[str, Split] = {
    "Mozart": "test",
    "Chopin": "test",
    "Haydn": "validation",
    "Schumann": "validation",
}
_MOST_INSTRUMENTAL_NOTES = 2500  # so that long sonatas do not outweigh short pieces
_LEAST_VOICE_SHARE = 0.1  # of a piano score's notes; a smaller first voice is not the tune


@dataclass(frozen=True)
class Piece:
    """A score as it is read, and the indices of its melody's notes.

    ``one_track`` is the same piece as read from a file with a single track, where the merging
    could change how it is read.
    """

    name: str
    score: Score
    melody: Ints
    one_track: "Piece | None" = None

    def marked(self) -> Score:
        """The score with ``sung`` set on just the melody, so that the label survives any edit."""
        return replace(self.score, sung=np.isin(np.arange(len(self.score)), self.melody))


def _split_by_hash(name: str) -> Split:
    twentieth = zlib.crc32(name.encode()) % 20
    return "test" if twentieth < 3 else "validation" if twentieth == 3 else "training"


def _first_part(name: str, score: Score) -> Piece:
    return Piece(name, score, find_top_line(score, part=0).notes)


def _opening(score: Score) -> Score:
    return score.select(np.arange(min(len(score), _MOST_INSTRUMENTAL_NOTES)))


def pop(split: Split) -> Iterator[Piece]:
    """POP909, whose authors put the sung line in the first track."""
    for file in sorted((data_folder() / "melody/pop909").glob("*.mid")):
        if _split_by_hash(file.stem) == split:
            score = read_score(file)
            melody = np.flatnonzero(score.part == score.part_names.index("MELODY"))
            yield Piece(file.stem, score, melody, _in_one_track(file))


def _in_one_track(file: Path) -> Piece:
    """The file saved with its tracks merged. Odd velocities carry the label through the reader."""
    midi = symusic.Score(file)
    merged = symusic.Track()
    for track in midi.tracks:
        notes = track.notes.numpy()
        notes["velocity"] = notes["velocity"].clip(2) & ~1 | (track.name == "MELODY")
        merged.notes.extend(symusic.Note.from_numpy(**notes))
    midi.tracks = [merged.sort()]
    (score,) = parse_scores(midi.dumps_midi(), file.name)
    melody = np.flatnonzero(score.velocity % 2)
    return Piece(file.stem, replace(score, velocity=score.velocity & ~1), melody)


def songs(split: Split) -> Iterator[Piece]:
    """OpenScore Lieder, split by composer. The melody is the top line of the staves with words."""
    folder = data_folder() / "scores/lieder"
    for row in read_table(folder / "manifest.csv"):
        if _split_by_hash(row["composer"]) == split:
            score = read_score(folder / row["file"])
            has_words = np.bincount(score.part, score.sung) > np.bincount(score.part) / 2
            if has_words.any():
                melody = top_notes(score, np.flatnonzero(has_words[score.part]))
                yield Piece(row["file"], score, melody)


def piano(split: Split) -> Iterator[Piece]:
    """Piano scores, split by composer. The upper staff's first voice stands in for the melody."""
    folder = data_folder() / "scores/piano"
    for row in read_table(folder / "manifest.csv"):
        is_wanted = _INSTRUMENTAL_SPLITS.get(row["composer"], "training") == split
        if is_wanted and row["file"].startswith(("dcml", "asap")):
            score = _opening(read_score(folder / row["file"]))
            voice = _first_voice(folder / row["file"])
            in_voice = np.isin(note_keys(score), note_keys(voice))
            if in_voice.mean() > _LEAST_VOICE_SHARE:
                yield Piece(row["file"], score, top_notes(score, np.flatnonzero(in_voice)))


def note_keys(score: Score) -> Ints:
    """One number for each note's onset and pitch."""
    return np.round(score.onset_quarters * 960).astype(np.int64) * 128 + score.pitch


def _first_voice(file: Path) -> Score:
    """A compressed MusicXML file, read with rests in place of every voice but the first."""
    with zipfile.ZipFile(file) as archive:
        largest = max(archive.infolist(), key=lambda member: member.file_size)
        root: Any = etree.fromstring(archive.read(largest))
    first = min(root.xpath("part[1]/*/note[pitch]/voice/text()"), key=int)
    others = f"part[1]/*/note[voice != {first}]/pitch | part[position() > 1]/*/note/pitch"
    for pitch in root.xpath(others):
        pitch.clear()
        pitch.tag = "rest"
    return parse_scores(etree.tostring(root), "voice.musicxml")[0]


def played_piano(split: Split) -> Iterator[Piece]:
    """MIDI files from piano-midi.de. The right hand's top line stands in for the melody."""
    for file in sorted((data_folder() / "midi/classical-pianomidide").glob("*.mid")):
        if _INSTRUMENTAL_SPLITS.get(file.stem.split("-")[0], "training") == split:
            score = _opening(read_score(file))
            if score.part_names[0] == "Piano right":
                yield _first_part(file.stem, score)


def quartets(split: Split) -> Iterator[Piece]:
    """String quartets from music21's corpus. The first violin stands in for the melody."""
    for composer in ("Beethoven", "Haydn", "Mozart"):
        if _INSTRUMENTAL_SPLITS.get(composer, "training") == split:
            for file in sorted((corpus_folder() / composer.lower()).rglob("*.mxl")):
                if len((score := read_score(file)).part_names) == 4:
                    yield _first_part(f"{file.parent.name}/{file.stem}", _opening(score))


def chorales(split: Split) -> Iterator[Piece]:
    """Bach's chorales, with the soprano as the melody."""
    for score in builtin_set("chorales"):
        if _split_by_hash(score.title) == split:
            yield _first_part(score.title, score)


def folk(split: Split) -> Iterator[Piece]:
    """Nottingham's dance tunes, each a track of melody and one of chords."""
    for file in sorted((data_folder() / "midi/folk-nottingham").glob("*.mid")):
        if _split_by_hash(file.stem) == split:
            yield _first_part(file.stem, read_score(file))


@dataclass(frozen=True)
class Collection:
    """A source of pieces, and the share of training pieces that is drawn from it.

    ``is_song`` is None where the melody is the same whether it is sung or played.
    """

    read: Callable[[Split], Iterator[Piece]]
    share: float
    is_song: bool | None


COLLECTIONS = {
    "pop": Collection(pop, 0.18, True),
    "songs": Collection(songs, 0.53, True),
    "piano": Collection(piano, 0.11, False),
    "played piano": Collection(played_piano, 0.05, False),
    "quartets": Collection(quartets, 0.02, False),
    "chorales": Collection(chorales, 0.08, None),
    "folk": Collection(folk, 0.03, None),
}
