"""The labelled recordings that train and test the detectors, and the fold of each artist."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from musiclib.audio.decode import AUDIO_SUFFIXES, decode
from musiclib.errors import MusiclibError
from musiclib.files import cache_folder, find_files
from musiclib.vocals.features import SAMPLE_RATE
from musiclib.vocals.labels import parse_labels
from training.outside_data import data_folder, read_table

LABELS_PER_S = 100
SAMPLES_PER_LABEL = SAMPLE_RATE // LABELS_PER_S
FOLDS = 3
FULL_SONG_SETS = ("jamendolyrics", "ultrastar", "cambridge_mt", "everythingisfree")


@dataclass(frozen=True)
class Clip:
    """A recording at ``SAMPLE_RATE``, as int16, with ``LABELS_PER_S`` vocal flags a second.

    ``backing`` is the whole recording, unless there is a separate ``voice`` to add to it. A clip
    with no fold is only ever trained on.
    """

    set: str
    name: str
    artist: str
    fold: int | None
    backing: np.ndarray
    voice: np.ndarray | None
    vocal: np.ndarray

    def mix(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """The whole sound between two samples, as float32."""
        stems = [stem for stem in (self.backing, self.voice) if stem is not None]
        return np.array([stem[start:stop] for stem in stems], np.float32).sum(axis=0) / 2**15


def cached(name: str, make: Callable[[], np.ndarray]) -> np.ndarray:
    """An array that is made once, and then mapped from the cache."""
    path = cache_folder("vocal-training") / f"{hashlib.sha256(name.encode()).hexdigest()[:20]}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, make())
    return np.asarray(np.load(path, mmap_mode="r"))


def to_int16(samples: np.ndarray) -> np.ndarray:
    return (samples.clip(-1, 1) * (2**15 - 1)).astype(np.int16)


def levelled(samples: np.ndarray) -> np.ndarray:
    """At one loudness, with room for its peaks in ``to_int16``."""
    return samples / (samples.std() * 15)


def sound(path: Path) -> np.ndarray:
    """A whole file, at half its level, which leaves room for a codec's overshoot."""
    key = f"{path.resolve()} {path.stat().st_size}"
    return cached(key, lambda: to_int16(decode(path, SAMPLE_RATE) / 2))


def flags(spans_s: list[tuple[float, float]], samples: int) -> np.ndarray:
    """The labels of a recording that is vocal in these spans."""
    vocal = np.zeros(-(-samples * LABELS_PER_S // SAMPLE_RATE), bool)
    for start_s, end_s in spans_s:
        vocal[round(start_s * LABELS_PER_S) : round(end_s * LABELS_PER_S)] = True
    return vocal


def instrumental(set_name: str, name: str, artist: str, samples: np.ndarray) -> Clip:
    """A clip with no voice in it."""
    return Clip(set_name, name, artist, None, samples, None, flags([], len(samples)))


def labelled_clips(*, sets: tuple[str, ...] = ()) -> list[Clip]:
    """Every clip in the outside data's manifest, or those of some sets."""
    folder = data_folder() / "vocals"
    rows = read_table(folder / "manifest.csv")
    folds = _artist_folds(rows)
    clips = []
    for row in rows:
        if sets and row["set"] not in sets:
            continue
        stem = f"{folder / row['set'] / row['id']}"
        if Path(f"{stem}.opus").exists():
            backing, voice = sound(Path(f"{stem}.opus")), None
        else:
            backing, voice = sound(Path(f"{stem}.accomp.opus")), sound(Path(f"{stem}.vocals.opus"))
            backing, voice = backing[: len(voice)], voice[: len(backing)]
        lines = [line.split() for line in Path(f"{stem}.lab").read_text().splitlines()]
        spans_s = [(float(start), float(end)) for start, end, label in lines if label == "vocal"]
        artist = row["artist"]
        vocal = flags(spans_s, len(backing))
        clips.append(Clip(row["set"], row["id"], artist, folds.get(artist), backing, voice, vocal))
    return clips


def _artist_folds(rows: list[dict[str, str]]) -> dict[str, int]:
    """Deal each tested set's artists round the folds, those with the most sound first."""
    folds: dict[str, int] = {}
    for name in (*FULL_SONG_SETS, "instrumental"):
        lengths_s: dict[str, float] = {}
        for row in rows:
            if row["set"] == name:
                lengths_s[row["artist"]] = lengths_s.get(row["artist"], 0) + float(row["seconds"])
        for artist in sorted(lengths_s, key=lambda each: -lengths_s[each]):
            folds[artist] = len(folds) % FOLDS
    return folds


def corrected_clips(folder: Path) -> Iterator[Clip]:
    """Each recording in a folder, with the labels that the page exported beside it."""
    for path in map(Path, find_files([folder], AUDIO_SUFFIXES)):
        files = [file for file in map(path.with_suffix, (".csv", ".txt")) if file.exists()]
        if not files:
            raise MusiclibError(f"{path} has no .csv or .txt file of labels beside it.")
        segments = parse_labels(files[0].read_text("utf-8", "replace"), str(files[0]))
        spans_s = [(each.start_s, each.end_s) for each in segments if each.label == "vocal"]
        samples = sound(path)
        vocal = flags(spans_s, len(samples))
        yield Clip("corrections", path.stem, path.stem, None, samples, None, vocal)
