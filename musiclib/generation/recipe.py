"""Everything that decides a tune, apart from the training music."""

from dataclasses import dataclass

from musiclib.errors import MusiclibError
from musiclib.generation.typed import parse_notes
from musiclib.models.registry import DEFAULT_MODEL, check_order, model_info
from musiclib.score.model import DEFAULT_TEMPO_BPM, Score
from musiclib.score.theory import Key, Meter

DEFAULT_ORDER = 4
DEFAULT_BARS = 8
DEFAULT_SEED = 1
MAX_BARS = 1000
MAX_TEMPERATURE = 5.0


@dataclass(frozen=True)
class Recipe:
    """The settings for one tune. Equal recipes give equal tunes from the same training music.

    Parameters
    ----------
    model : str
        ``"viewpoints"``, ``"plain"``, or ``"chords"`` for every voice.
    order : int
        The most notes that the model looks back on, from 0 to 12.
    bars : int, optional
        The length, counting any pickup and opening. The default is 8 new bars.
    meter : Meter or str, optional
        The default is the one that the opening states, or else the training music's commonest.
    key : Key or str, optional
        The default is the opening's, or else C major or A minor.
    seed : int
    temperature : float
        Below 1 favours likely notes, and above 1 unlikely ones. From 0 to 5.
    max_copy : int, optional
        The most notes in a row that may match the training music, in any transposition.
    tempo_bpm : float
        Quarter notes a minute.
    opening : Score or str, optional
        The tune starts with this melody, unchanged. Text is read by ``parse_notes``.

    Examples
    --------
    >>> Recipe(meter="3/4", key="D major") == Recipe(meter=Meter(3, 4), key=Key(2))
    True
    """

    model: str = DEFAULT_MODEL
    order: int = DEFAULT_ORDER
    bars: int | None = None
    meter: Meter | str | None = None
    key: Key | str | None = None
    seed: int = DEFAULT_SEED
    temperature: float = 1.0
    max_copy: int | None = None
    tempo_bpm: float = DEFAULT_TEMPO_BPM
    opening: Score | str | None = None

    def __post_init__(self) -> None:
        if self.meter is not None:
            object.__setattr__(self, "meter", Meter.parse(self.meter))
        if self.key is not None:
            object.__setattr__(self, "key", Key.parse(self.key))
        check_order(self.order)
        polyphonic = model_info(self.model).polyphonic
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
        opening = self.opening_score
        if opening is not None and polyphonic:
            raise MusiclibError(
                f"Only the melody models can continue a tune, not the {self.model} model."
            )
        if opening is not None and not len(opening):
            raise MusiclibError("The tune to continue has no notes.")

    @property
    def opening_score(self) -> Score | None:
        """The opening as a score, even if it was typed."""
        return parse_notes(self.opening) if isinstance(self.opening, str) else self.opening
