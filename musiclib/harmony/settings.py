"""The settings with which an embedding is trained: ours, and those of Chuan et al. (2018)."""

from dataclasses import dataclass
from typing import Literal

from musiclib.errors import MusiclibError
from musiclib.harmony.slices import SLICE_COUNT

PAPER_CITATION = (
    "Chuan, Agres and Herremans (2018), “From context to concept: exploring semantic "
    "relationships in music with word2vec”"
)
RANGES = {
    "window": (1, 32),
    "size": (2, 512),
    "vocabulary": (2, SLICE_COUNT - 1),
    "epochs": (0, 1000),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True, kw_only=True)
class EmbeddingSettings:
    """Settings for skip-gram with negative sampling, as gensim runs it.

    Parameters
    ----------
    window : int
        Beats of context on either side.
    size : int
        Dimensions in a vector.
    vocabulary : int
        How many of the commonest slices get a vector. The rest share one dummy word.
    epochs : int
        Passes over the music. With 0, a small set gets up to 100 and a large one as few as 2.
    learning_rate : float
        The rate at the start. It falls linearly to zero.
    subsample : float
        Slices with a higher relative frequency than this are randomly skipped. 0 keeps all.
    all_keys : bool
        Whether to train on every piece in all 12 keys.
    shuffled : bool or "within"
        Makes a control. True shuffles the beats across all pieces and keys, which keeps only how
        common each slice is. ``"within"`` shuffles each piece's own beats, which also keeps which
        slices share a piece, but no progression.
    seed : int
        The same music, settings and seed give the same vectors.

    Examples
    --------
    >>> EmbeddingSettings(window=2, shuffled="within").window
    2
    """

    window: int = 4
    size: int = 64
    vocabulary: int = SLICE_COUNT - 1
    epochs: int = 0
    learning_rate: float = 0.025
    subsample: float = 1e-3
    all_keys: bool = True
    shuffled: bool | Literal["within"] = False
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise MusiclibError(f"The {name} must be from {low} to {high:,}.")
        if not 0 < self.learning_rate <= 0.5:
            raise MusiclibError("The learning rate must be above 0 and at most 0.5.")
        if self.shuffled not in (False, True, "within"):
            raise MusiclibError("The shuffled setting must be False, True or “within”.")


OURS = EmbeddingSettings()
PAPER = EmbeddingSettings(
    window=4, size=256, vocabulary=500, learning_rate=0.1, subsample=1e-4, all_keys=False
)
