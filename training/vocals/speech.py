"""Speech, which stands in for rap, and has many more speakers than the stems have singers."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
import numpy as np

from musiclib.audio.decode import decode
from musiclib.vocals.features import SAMPLE_RATE
from training.vocals.clips import SAMPLES_PER_LABEL, Clip, cached, levelled, to_int16
from training.vocals.debian import package_files, path_in

# Each package, and a part of the paths of its speech.
PACKAGES = {
    "fillets-ng-data-cs": "/cs/",
    "fillets-ng-data-nl": "/nl/",
    "hedgewars-data": "/voices/",
    "ktuberling-data": "/sounds/",
    "qabcs-data": "/words/",
    **{
        f"asterisk-core-sounds-{tongue}-g722": "/sounds/"
        for tongue in ("en", "es", "fr", "it", "ru")
    },
}
_NOT_SPEECH = ("beep", "tone", "monkeys", "/silence/", "/Robot/")
_LONGEST_BYTES = 80_000
_PACKAGE_S = 600


def speech_clips() -> Iterator[Clip]:
    """A clip for each package."""
    for package in PACKAGES:
        voice = cached(f"{package} {_PACKAGE_S}", partial(_phrases, package))
        yield voice_clip("speech", package, voice)


def voice_clip(set_name: str, artist: str, voice: np.ndarray) -> Clip:
    """A voice alone, labelled by its energy."""
    return Clip(set_name, artist, artist, None, np.zeros_like(voice), voice, _sounding(voice))


def _sounding(voice: np.ndarray) -> np.ndarray:
    rows = voice[: len(voice) // SAMPLES_PER_LABEL * SAMPLES_PER_LABEL]
    power = np.square(rows, dtype=np.float32).reshape(-1, SAMPLES_PER_LABEL).mean(axis=1)
    return power > power.mean() / 300


def _phrases(package: str) -> np.ndarray:
    """A random choice of phrases, with each speaker's together, and no silence between."""
    paths = [
        path
        for path in package_files(package, (".ogg", ".opus", ".wav", ".g722"))
        if PACKAGES[package] in str(path_in(package, path))
        and 0 < path.stat().st_size < _LONGEST_BYTES
        and not any(word in str(path_in(package, path)) for word in _NOT_SPEECH)
    ]
    phrases, length = {}, 0
    for at in np.random.default_rng(0).permutation(len(paths)):
        phrase = _read(paths[at])
        if len(sounding := np.flatnonzero(_sounding(phrase)) * SAMPLES_PER_LABEL) > 20:
            phrase = phrase[sounding[0] : sounding[-1] + 3 * SAMPLES_PER_LABEL]
            phrases[at] = levelled(phrase)
            if (length := length + len(phrase)) > _PACKAGE_S * SAMPLE_RATE:
                break
    return to_int16(np.concatenate([phrases[at] for at in sorted(phrases)]))


def _read(path: Path) -> np.ndarray:
    if path.suffix != ".g722":
        return decode(path, SAMPLE_RATE)
    with av.open(str(path), format="g722") as file:  # These have no header, and are at 16 kHz.
        return np.hstack([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
