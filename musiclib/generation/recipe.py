"""Everything that decides a tune, apart from the training music."""

from dataclasses import dataclass

from musiclib.errors import MusiclibError
from musiclib.generation.planning.form import LEARNED_FORM, NO_FORM, parse_form
from musiclib.generation.repertoire import UNAIDED_MODEL
from musiclib.generation.typed import parse_notes
from musiclib.models.registry import DEFAULT_MODEL, check_order, model_info
from musiclib.score.model import Score
from musiclib.score.theory import Key, Meter

DEFAULT_ORDER = 4
DEFAULT_BARS = 8
DEFAULT_SEED = 1
MAX_BARS = 1000
MAX_TEMPERATURE = 5.0
FOUR_PARTS = "chorale"


@dataclass(frozen=True)
class Recipe:
    """The settings for one tune. Equal recipes give equal tunes from the same training music.

    Parameters
    ----------
    model : str
        ``"viewpoints"``, ``"neural"``, ``"plain"`` for the article's unaided model, or
        ``"chords"`` for the first in four parts.
    order : int
        The most notes that the model looks back on, from 0 to 12.
    bars : int, optional
        The length, counting any opening. A pickup is taken from the last bar. The default is
        learned, up to 32; it is 8 for the plain model, and 8 more after an opening.
    meter : Meter or str, optional
        The default is the one that the opening states, or else one from the training music.
    key : Key or str, optional
        The default is the opening's, or else C major or A minor, as the training music goes.
    seed : int
    temperature : float
        Below 1 favours likely notes, and above 1 unlikely ones. From 0 to 5.
    max_copy : int, optional
        The most notes in a row that may match the training music, in any transposition.
    tempo_bpm : float, optional
        Quarter notes a minute. The default is learned.
    opening : Score or str, optional
        The tune starts with this melody, unchanged. Text is read by ``parse_notes``.
    form : str
        ``"learned"``, ``"none"``, or letters such as ``"AA'BA'"``.
    texture : str, optional
        Harmonize the tune, as ``"chorale"`` in four parts or with an ``"accompaniment"``.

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
    tempo_bpm: float | None = None
    opening: Score | str | None = None
    form: str = LEARNED_FORM
    texture: str | None = None

    def __post_init__(self) -> None:
        if self.meter is not None:
            object.__setattr__(self, "meter", Meter.parse(self.meter))
        if self.key is not None:
            object.__setattr__(self, "key", Key.parse(self.key))
        if self.form.lower() in (LEARNED_FORM, NO_FORM):
            object.__setattr__(self, "form", self.form.lower())
        check_order(self.order)
        model_info(self.model)
        self.form_labels  # noqa: B018 (a form that cannot be read is refused here)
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
        if opening is not None and not len(opening):
            raise MusiclibError("The tune to continue has no notes.")

    @property
    def melody_model(self) -> str:
        """The model that writes the tune, which ``chords`` leaves to the default one."""
        return model_info(self.model).melody_model or self.model

    @property
    def harmony(self) -> str | None:
        """The texture that the tune is set in, if any. That of ``chords`` is four parts."""
        return self.texture or (FOUR_PARTS if model_info(self.model).polyphonic else None)

    @property
    def form_labels(self) -> list[str]:
        """The labels of the form that is asked for, if one is."""
        return [] if self.form in (LEARNED_FORM, NO_FORM) else parse_form(self.form)

    @property
    def is_unaided(self) -> bool:
        """Whether the tune takes no shape from the training music, as in the article."""
        return self.model == UNAIDED_MODEL and not self.form_labels

    @property
    def has_form(self) -> bool:
        """Whether phrases and repeats are planned. They are memory, so order 0 has none unasked."""
        is_learned = self.form == LEARNED_FORM and self.order > 0 and not self.is_unaided
        return is_learned or bool(self.form_labels)

    @property
    def opening_score(self) -> Score | None:
        """The opening as a score, even if it was typed."""
        return parse_notes(self.opening) if isinstance(self.opening, str) else self.opening
