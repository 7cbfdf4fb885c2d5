"""Learn the weights that find a home key and follow a melody's: ``python -m training.key``."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from musiclib.corpus.builtin import corpus_folder
from musiclib.files import replace_file
from musiclib.score.io.batch import read_scores
from musiclib.score.key import (
    FOLLOWING_WEIGHTS_FILE,
    WEIGHTS_FILE,
    following_cues,
    key_cues,
    key_scores,
    texture,
)
from musiclib.score.melody import melody
from musiclib.score.model import Score
from musiclib.score.theory import Key
from training.folk_songs import folk_songs
from training.outside_data import data_folder, read_table

ANNOTATED_SETS = ("scores/piano", "scores/lieder", "scores/wtc")

_FOLK = ("oneills1850", "ryansMammoth", "essenFolksong/erk20.abc", "essenFolksong/ballad40.abc")
# No chorale is among these, and ``folk_songs`` leaves out the regions that are reported on.
_FOLLOWED = (
    "essenFolksong/altdeu[12]0.abc",
    "essenFolksong/ballad[1-4]0.abc",
    "essenFolksong/erk[12]0.abc",
    "oneills1850/0[0-4]*.abc",
)
_NOTES_SO_FAR = (1, 2, 3, 5, 8, 12, 20, 32, 64)
_WEIGHT_DECAY = 1.0
_OTHER_STYLES_WEIGHT = 0.25  # pop and folk labels are plentiful, and less sure


@dataclass(frozen=True)
class Labelled:
    """A piece whose home key is known."""

    score: Score
    key: Key
    composer: str = ""
    file: str = ""
    weight: float = 1.0

    @property
    def answer(self) -> int:
        """The key's index in ``key_scores``."""
        return self.key.tonic + 12 * (self.key.mode == "minor")


def annotated(folder: str, *, weight: float = 1.0) -> list[Labelled]:
    """The pieces in a folder of outside data whose manifest gives a home key."""
    root = data_folder() / folder
    rows = [row for row in read_table(root / "manifest.csv") if row["home_key"]]
    files = [str(root / row["file"]) for row in rows]
    return [
        Labelled(score, Key.parse(row["home_key"]), _surname(row), file, weight)
        for row, file, score in zip(rows, files, read_scores(files), strict=True)
    ]


def _surname(row: dict[str, str]) -> str:
    return row.get("composer", "Bach").split(",")[0]


def other_styles() -> list[Labelled]:
    """Pop songs with annotated keys, and folk tunes on the tonic of their ``K:`` field."""
    folk = map(_folk_label, read_scores(corpus_folder() / name for name in _FOLK))
    return annotated("midi", weight=_OTHER_STYLES_WEIGHT) + [each for each in folk if each]


def _folk_label(tune: Score) -> Labelled | None:
    """Transcribers often give a minor tune its tonic alone, or its relative major's."""
    stated = tune.known_key or Key(tune.signature_sharps or 0)
    degrees = (tune.pitch - stated.tonic) % 12
    key = Key.on(stated.tonic, "minor" if np.sum(degrees == 3) > np.sum(degrees == 4) else "major")
    if key.mode != stated.mode:
        tune = replace(tune, signature_sharps=None)
    ends_at_home = degrees[-1] in (0, 3, 4, 7)
    return Labelled(tune, key, weight=_OTHER_STYLES_WEIGHT) if ends_at_home else None


@dataclass(frozen=True)
class Example:
    """One view of a labelled piece."""

    texture: str
    cues: NDArray
    answer: int
    weight: float


def examples(piece: Labelled) -> Iterator[Example]:
    """The piece, its melody and its opening, each with its signature and without."""
    score = piece.score
    views = [(score, 1.0), (score.first_bars(8), 0.1)]
    if texture(score.onset_quarters) == "chords":
        views.append((melody(score), 0.25))
    for view, weight in views:
        for sharps in (score.signature_sharps, None) if len(view) else ():
            cues = key_cues(view.onset_quarters, view.duration_quarters, view.pitch, sharps)
            yield Example(texture(view.onset_quarters), cues, piece.answer, weight * piece.weight)


def following_examples(piece: Labelled) -> Iterator[Example]:
    """A melody up to each of several notes, with its signature and without."""
    tune = piece.score
    for sharps in {tune.signature_sharps, None}:
        cues = following_cues(tune.duration_quarters, tune.pitch, sharps)
        for each in cues[[count for count in _NOTES_SO_FAR if count < len(cues)]]:
            yield Example("line", each, piece.answer, piece.weight)


def fit(training: Sequence[Example]) -> NDArray:
    """The weights (mode, cue, degree) that make the right keys likeliest."""
    cues = np.array([each.cues for each in training])
    answers = np.eye(24)[[each.answer for each in training]]
    importance = np.array([[each.weight] for each in training])
    shape = (2, *cues.shape[1:])

    def loss(flat: NDArray) -> tuple[float, NDArray]:
        log_probability = log_softmax(key_scores(cues, flat.reshape(shape)), axis=1)
        error = importance * (np.exp(log_probability) - answers)
        by_key = np.tensordot(error, cues, axes=(0, 0)).reshape(2, 12, *shape[1:])
        gradient = np.sum([np.roll(by_key[:, t], -t, axis=2) for t in range(12)], axis=0).ravel()
        penalty = _WEIGHT_DECAY * flat @ flat / 2
        return penalty - np.sum(
            importance * answers * log_probability
        ), gradient + _WEIGHT_DECAY * flat

    start = np.zeros(np.prod(shape))
    return minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-5).x.reshape(shape)


def _save(file: Path, training: Sequence[Example]) -> None:
    weights = {
        name: fit([each for each in training if each.texture == name]).round(3).tolist()
        for name in sorted({each.texture for each in training})
    }
    replace_file(file, json.dumps({"version": 1, "weights": weights}).encode())


def train_home_key() -> None:
    pieces = other_styles() + [piece for folder in ANNOTATED_SETS for piece in annotated(folder)]
    _save(WEIGHTS_FILE, [each for piece in pieces for each in examples(piece)])


def train_following() -> None:
    pieces = filter(None, (_folk_label(tune) for files in _FOLLOWED for tune in folk_songs(files)))
    _save(FOLLOWING_WEIGHTS_FILE, [each for piece in pieces for each in following_examples(piece)])


if __name__ == "__main__":
    train_home_key()
    train_following()
