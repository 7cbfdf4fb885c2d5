"""How an embedding is trained: ours by default, and the paper's."""

from dataclasses import dataclass

from musiclib.errors import MusiclibError
from musiclib.harmony.slices import SLICE_COUNT

RANGES = {
    "window": (1, 32),
    "size": (2, 512),
    "vocabulary": (2, SLICE_COUNT - 1),
    "epochs": (0, 1000),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True, kw_only=True)
class EmbeddingSettings:
    """Skip-gram with negative sampling, as gensim runs it.

    ``window`` is in beats either side, and ``size`` in dimensions. Slices outside the
    ``vocabulary`` commonest share one dummy word. ``epochs`` of 0 gives a small set many passes
    and a large one few. Slices commoner than ``subsample`` are thinned out (0 keeps all).
    ``all_keys`` trains on every piece in 12 keys. ``shuffled`` makes the control, in which every
    slice is as common as before but its neighbours are random.
    """

    window: int = 4
    size: int = 64
    vocabulary: int = SLICE_COUNT - 1
    epochs: int = 0
    learning_rate: float = 0.025
    subsample: float = 1e-3
    all_keys: bool = True
    shuffled: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise MusiclibError(f"The {name} must be from {low} to {high:,}.")
        if not 0 < self.learning_rate <= 0.5:
            raise MusiclibError("The learning rate must be above 0 and at most 0.5.")


OURS = EmbeddingSettings()
PAPER = EmbeddingSettings(
    window=4, size=256, vocabulary=500, learning_rate=0.1, subsample=1e-4, all_keys=False
)
