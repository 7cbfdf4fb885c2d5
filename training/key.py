"""Learn the key finder's weights: ``python -m training.key``."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from musiclib.corpus.builtin import corpus_folder
from musiclib.files import replace_file
from musiclib.score.io.batch import read_scores
from musiclib.score.key import WEIGHTS_FILE, key_cues, key_scores, texture
from musiclib.score.melody import melody
from musiclib.score.model import Score
from musiclib.score.theory import Key
from training.outside_data import data_folder, read_table

ANNOTATED_SETS = ("scores/piano", "scores/lieder", "scores/wtc")

_FOLK = ("oneills1850", "ryansMammoth", "essenFolksong/erk20.abc", "essenFolksong/ballad40.abc")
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
    answer = piece.key.tonic + 12 * (piece.key.mode == "minor")
    for view, weight in views:
        for sharps in (score.signature_sharps, None) if len(view) else ():
            cues = key_cues(view.onset_quarters, view.duration_quarters, view.pitch, sharps)
            yield Example(texture(view.onset_quarters), cues, answer, weight * piece.weight)


def fit(training: Sequence[Example]) -> NDArray:
    """The weights (mode, cue, degree) that make the right keys likeliest."""
    cues = np.array([each.cues for each in training])
    answers = np.eye(24)[[each.answer for each in training]]
    importance = np.array([[each.weight] for each in training])
    shape = (2, *cues.shape[1:])
    by_tonic = np.stack([np.roll(cues, -tonic, axis=2) for tonic in range(12)], axis=1)

    def loss(flat: NDArray) -> tuple[float, NDArray]:
        log_odds = log_softmax(key_scores(cues, flat.reshape(shape)), axis=1)
        error = (importance * (np.exp(log_odds) - answers)).reshape(-1, 2, 12)
        gradient = np.tensordot(error, by_tonic, axes=([0, 2], [0, 1])).ravel()
        penalty = _WEIGHT_DECAY * flat @ flat / 2
        return penalty - np.sum(importance * answers * log_odds), gradient + _WEIGHT_DECAY * flat

    start = np.zeros(np.prod(shape))
    return minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-5).x.reshape(shape)


def main() -> None:
    pieces = other_styles() + [piece for folder in ANNOTATED_SETS for piece in annotated(folder)]
    seen = [example for piece in pieces for example in examples(piece)]
    weights = {
        name: fit([each for each in seen if each.texture == name]).round(3).tolist()
        for name in ("chords", "line")
    }
    replace_file(WEIGHTS_FILE, json.dumps({"version": 1, "weights": weights}).encode())


if __name__ == "__main__":
    main()
