"""The processor time of each job, beside another library's for the same job in the same run."""

import math
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import markovify
import music21
import pretty_midi
import symusic
from gensim.models import Word2Vec

import musiclib
from musiclib.corpus.builtin import corpus_folder
from musiclib.evidence import Column, Comparison, Entry
from musiclib.harmony.settings import OURS
from musiclib.models.line import Line
from musiclib.models.ppm import SequenceCounts, event_codes
from musiclib.score.io.write import score_bytes
from training.folk_songs import folk_songs
from training.outside_data import data_folder

FILES = 24
_ORDER = 8
_SETTINGS = replace(OURS, epochs=2)

Job = Callable[[Any], object]

_parse = partial(music21.converter.parse, forceSource=True)


def _cpu_s(job: Job, given: object) -> float:
    start = time.process_time()
    job(given)
    return time.process_time() - start


def _race(label: str, ours: Job, theirs: Job, inputs: Iterable[tuple[object, object]]) -> Entry:
    """Time both on their own forms of each input. The first only warms them up."""
    times = []
    for our_input, their_input in inputs:
        with suppress(music21.Music21Exception):  # A file that it refuses counts for neither.
            times.append((_cpu_s(ours, our_input), _cpu_s(theirs, their_input)))
    our_s, their_s = map(sum, zip(*times[1:], strict=True))
    return Entry(label, [their_s / our_s, our_s, their_s])


def _spread(folder: Path, pattern: str) -> list[str]:
    """A sample of files that is evenly spread by size."""
    files = sorted(folder.glob(pattern), key=lambda file: (file.stat().st_size, file))
    return [str(files[(2 * at + 1) * len(files) // (2 * FILES)]) for at in range(FILES)]


def _reading() -> Iterator[Entry]:
    midi = _spread(data_folder(), "midi/*/*.mid")
    races: dict[str, tuple[list[str], Job]] = {
        "MusicXML, beside music21": (_spread(data_folder(), "scores/piano/**/*.mxl"), _parse),
        "kern, beside music21": (_spread(corpus_folder(), "palestrina/*.krn"), _parse),
        "ABC, beside music21": (_spread(corpus_folder(), "ryansMammoth/*.abc"), _parse),
        "MIDI, beside pretty_midi": (midi, pretty_midi.PrettyMIDI),
        "MIDI, beside symusic": (midi, symusic.Score),
    }
    for label, (files, peer) in races.items():
        yield _race(f"Read {label}", musiclib.read_score, peer, zip(files, files, strict=True))


def _music21_numerals(stream: Any) -> list[str]:
    key, chords = stream.analyze("key"), stream.chordify().recurse().getElementsByClass("Chord")
    return [music21.roman.romanNumeralFromChord(each, key).figure for each in chords]


def _on_chorales() -> Iterator[Entry]:
    files = _spread(corpus_folder(), "bach/bwv*.mxl")
    both = [(musiclib.read_score(each), _parse(each)) for each in files]
    yield _race(
        "Write MusicXML, beside music21",
        lambda score: score_bytes(score, ".musicxml"),
        lambda stream: music21.musicxml.m21ToXml.GeneralObjectExporter(stream).parse(),
        both,
    )
    yield _race("Name chords, beside music21", musiclib.analyse_harmony, _music21_numerals, both)


def _counting() -> Entry:
    tunes = folk_songs("oneills1850/*.abc")
    symbols = [event_codes(Line.of_melody(musiclib.melody(each))) for each in tunes]
    return _race(
        "Fit a Markov chain, beside markovify",
        partial(SequenceCounts, order=_ORDER),
        partial(markovify.Chain, state_size=_ORDER),
        [(symbols, [each.tolist() for each in symbols])] * 6,
    )


def _music21_slices(file: str) -> list[set[int]]:
    """A song's slices by music21's quickest route: no chordify, and repeats left folded."""
    flat = _parse(file).flatten()
    beat = flat.getElementsByClass("TimeSignature").first().beatDuration.quarterLength
    slices: dict[int, set[int]] = defaultdict(set)
    for note in flat.notes:
        end = math.ceil((note.offset + note.quarterLength) / beat)
        for index in range(int(note.offset / beat), end):
            slices[index].update(pitch.pitchClass for pitch in note.pitches)
    return [slices[index] for index in sorted(slices)]


def _their_vectors(files: Sequence[str]) -> Word2Vec:
    sentences = [
        [str(sum(1 << (pitch + up) % 12 for pitch in each)) for each in piece]
        for piece in map(_music21_slices, files)
        for up in range(12)
    ]
    options = {"window": _SETTINGS.window, "epochs": _SETTINGS.epochs}
    return Word2Vec(sentences, vector_size=_SETTINGS.size, sg=1, min_count=1, workers=1, **options)


def _training() -> Entry:
    songs = _spread(data_folder(), "scores/lieder/**/*.mxl")
    return _race(
        "Files to word2vec, beside music21 and gensim",
        lambda files: musiclib.train_embedding(map(musiclib.read_score, files), _SETTINGS),
        _their_vectors,
        [(songs[:1], songs[:1]), (songs, songs)],
    )


def beside_peers() -> Comparison:
    with warnings.catch_warnings(action="ignore"):
        entries = [*_reading(), *_on_chorales(), _counting(), _training()]
    ratios = {each.label: each.values[0] or 0 for each in entries}
    music21s = [ratio for label, ratio in ratios.items() if label.endswith("music21")]
    return Comparison(
        title="How fast is it beside other tools?",
        answer=f"It is {min(music21s):.0f} to {max(music21s):.0f} times as fast as music21 at "
        "reading, writing and naming chords. But symusic reads MIDI "
        f"{1 / ratios['Read MIDI, beside symusic']:.0f} times as fast as it does.",
        measure="Processor time for the same job",
        columns=[
            Column("Times as fast", "×", 2),
            Column("Musiclib", "s", 3),
            Column("Peer", "s", 3),
        ],
        entries=entries,
        method=f"Each job takes {FILES} files, evenly spread by size, on one core and with no "
        "cache. The first, and any that music21 refuses, are not counted. Writing and chords use "
        f"chorales. The chain is fitted five times to O'Neill's tunes, at order {_ORDER}. Word2vec "
        f"makes {_SETTINGS.epochs} passes over songs in all 12 keys.",
        caveat="The peers only parse, but keep far more than notes; we also unfold repeats, merge "
        "ties and quantize MIDI. music21 names every change of notes in one key, and we name each "
        "beat in a local key. markovify counts one order, and we count all up to it. vomm, the "
        "article's library, does not run on current NumPy.",
        sources="The DCML, ASAP and other piano scores, OpenScore Lieder, the POP909, Nottingham "
        "and piano-midi.de MIDI files, and music21's corpus.",
    )
