"""The labelled recordings that train and test the detectors, and the fold of each artist."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import av
import numpy as np

from musiclib.audio.decode import AUDIO_SUFFIXES, decode, decode_blocks
from musiclib.errors import MusiclibError
from musiclib.files import cache_folder, find_files
from musiclib.vocals.features import SAMPLE_RATE
from musiclib.vocals.labels import parse_labels
from training.outside_data import data_folder, read_table
from training.vocals.debian import package_files

LABELS_PER_S = 100
FOLDS = 3
FULL_SONG_SETS = ("jamendolyrics", "ultrastar", "cambridge_mt", "everythingisfree")

# Debian's packages of game music, each taken as one artist. Those with a fold are also tested on.
GAME_MUSIC = {
    "asc-music": None,
    "extremetuxracer-data": None,
    "nexuiz-music": None,
    "planetblupi-music-ogg": None,
    "supertux-data": None,
    "supertuxkart-data": None,
    "ufoai-music": None,
    "warzone2100-music": None,
    "wesnoth-1.16-music": None,
    "xmoto-data": None,
    "singularity-music": 0,
    "lincity-ng-data": 1,
    "frozen-bubble-data": 2,
}
SPEECH = (
    "fillets-ng-data-cs",
    "fillets-ng-data-nl",
    *(f"asterisk-core-sounds-{language}-g722" for language in ("en", "es", "fr", "it", "ru")),
)
_TRACK_S = 150
_SHORTEST_TRACK_BYTES = 400_000
_EFFECTS = {"karts", "library", "sfx", "tracks"}  # Folders of noises and announcements.
_PHRASES_PER_SPEECH_PACKAGE = 250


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


def game_clips() -> Iterator[Clip]:
    """The start of each track in the packages of game music."""
    for package, fold in GAME_MUSIC.items():
        for path in package_files(package, (".ogg", ".opus", ".mp3")):
            if path.stat().st_size > _SHORTEST_TRACK_BYTES and not _EFFECTS & {*path.parts}:
                samples = cached(f"{package} {path.name}", partial(_opening, path))
                vocal = flags([], len(samples))
                yield Clip("games", path.stem, package, fold, samples, None, vocal)


def _opening(path: Path) -> np.ndarray:
    blocks: list[np.ndarray] = []
    for block in decode_blocks(path, SAMPLE_RATE):
        blocks.append(block)
        if sum(map(len, blocks)) > _TRACK_S * SAMPLE_RATE:
            break
    return to_int16(np.concatenate(blocks) / 2)


def untouched_clips() -> Iterator[Clip]:
    """Whole instrumental tracks on which nothing is trained or tuned."""
    tracks = [
        ("hyperrogue-music", path.stem, sound(path))
        for path in package_files("hyperrogue-music", (".ogg",))
        if path.parent.name == "music"
    ]
    for package in ("fretsonfire-songs-muldjord", "fretsonfire-songs-sectoid"):
        for guitar in package_files(package, ("guitar.ogg",)):
            stems = sound(guitar), sound(guitar.with_name("song.ogg"))
            length = min(map(len, stems))
            mix = stems[0][:length] // 2 + stems[1][:length] // 2
            tracks.append((package, f"{guitar.parent.name} guitar", mix))
    for artist, title, samples in tracks:
        yield Clip("untouched", title, artist, None, samples, None, flags([], len(samples)))


def speech_clips() -> Iterator[Clip]:
    """Spoken phrases, which stand in for rap, labelled by their energy."""
    for package in SPEECH:
        voice = cached(package, partial(_phrases, package))
        power = np.square(voice[: len(voice) // 160 * 160], dtype=np.float32)
        power = power.reshape(-1, SAMPLE_RATE // LABELS_PER_S).mean(axis=1)
        vocal = power > power.mean() / 300
        yield Clip("speech", package, package, None, np.zeros_like(voice), voice, vocal)


def _phrases(package: str) -> np.ndarray:
    tones = ("beep", "tone", "monkeys")
    paths = [
        path
        for path in package_files(package, (".ogg", ".g722"))
        if 12_000 < path.stat().st_size < 80_000
        and path.parent.name != "silence"
        and not any(word in path.name for word in tones)
    ]
    phrases = []
    for path in paths[:: max(1, len(paths) // _PHRASES_PER_SPEECH_PACKAGE)]:
        if path.suffix == ".g722":  # These have no header, and are at 16 kHz.
            with av.open(str(path), format="g722") as file:
                phrase = np.hstack([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
        else:
            phrase = decode(path, SAMPLE_RATE)
        phrases.append(phrase / (phrase.std() * 15))
    return to_int16(np.concatenate(phrases))
