"""Everything that decides a tune, apart from the training music."""

from dataclasses import dataclass

from musiclib.errors import MusiclibError
from musiclib.markov.counts import MAX_ORDER
from musiclib.score.model import DEFAULT_TEMPO_BPM, Score
from musiclib.score.theory import Key, Meter

MODELS = ("viewpoints", "plain", "chords")
DEFAULT_ORDER = 4
DEFAULT_BARS = 8
DEFAULT_SEED = 1
MAX_BARS = 1000
MAX_TEMPERATURE = 5.0


def check_order(order: int) -> int:
    """The order, if the models can have it."""
    if not 0 <= order <= MAX_ORDER:
        raise MusiclibError(f"The order must be from 0 to {MAX_ORDER}.")
    return order


@dataclass(frozen=True)
class Recipe:
    """The settings for one tune. ``musiclib.generate`` describes each."""

    model: str = MODELS[0]
    order: int = DEFAULT_ORDER
    bars: int | None = None
    meter: Meter | None = None
    key: Key | None = None
    seed: int = DEFAULT_SEED
    temperature: float = 1.0
    max_copy: int | None = None
    tempo_bpm: float = DEFAULT_TEMPO_BPM
    opening: Score | None = None

    def __post_init__(self) -> None:
        check_order(self.order)
        if self.model not in MODELS:
            raise MusiclibError(f"The model must be one of {', '.join(MODELS)}.")
        if self.bars is not None and not 1 <= self.bars <= MAX_BARS:
            raise MusiclibError(f"A tune can have from 1 to {MAX_BARS} bars.")
        if self.seed < 0:
            raise MusiclibError("The seed must be 0 or more.")
        if not 0 <= self.temperature <= MAX_TEMPERATURE:
            raise MusiclibError(f"The temperature must be from 0 to {MAX_TEMPERATURE:g}.")
        if self.max_copy is not None and self.max_copy < 1:
            raise MusiclibError(
                "The copy limit must be at least 1, as a single note is always a copy."
            )
        if self.opening is not None and self.model == "chords":
            raise MusiclibError("Only the melody models can continue a tune, not the chords model.")
        if self.opening is not None and not len(self.opening):
            raise MusiclibError("The tune to continue has no notes.")
