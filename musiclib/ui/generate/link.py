"""The Generate page's settings, and the recipe that they make."""

from collections.abc import Mapping
from functools import partial

from musiclib.audio.synth import INSTRUMENTS
from musiclib.generation.order_lab import ARTICLE_SIZES
from musiclib.generation.planning.form import LEARNED_FORM, NO_FORM, parse_form, printed
from musiclib.generation.recipe import DEFAULT_BARS, DEFAULT_ORDER, DEFAULT_SEED, FOUR_PARTS, Recipe
from musiclib.generation.typed import parse_notes
from musiclib.models.registry import DEFAULT_MODEL, MAX_ORDER, MODELS
from musiclib.score.model import Score
from musiclib.score.theory import ALL_KEYS, Meter
from musiclib.ui.state.parameters import Choice, Flag, Link, Number, Text
from musiclib.ui.state.pieces import PieceChoice
from musiclib.ui.state.visitor import Visitor

SHEET_TAB, WHY_TAB, LAB_TAB = "Sheet music", "Why this note?", "Order lab"

METERS = ("2/4", "3/4", "4/4", "5/4", "2/2", "3/2", "3/8", "6/8", "7/8", "9/8", "12/8")
_FORMS = {LEARNED_FORM: "Learned", NO_FORM: "None"} | {
    form: printed(" ".join(parse_form(form)))
    for form in ("AA'", "AABA", "AA'BA'", "ABAC", "AABB", "ABA")
}
_TEXTURES = {None: "Tune alone", FOUR_PARTS: "Four parts", "accompaniment": "Accompaniment"}
_MOST_BARS = 64
_SEEDS = 1_000_000


class GenerateLink(Link):
    """Everything that decides the tune, and what is asked about it."""

    def __init__(self, visitor: Visitor) -> None:
        self.model = Choice("model", list(MODELS), DEFAULT_MODEL)
        self.order = Number("order", DEFAULT_ORDER, 0, MAX_ORDER)
        self.seed = Number("seed", DEFAULT_SEED, 0, _SEEDS)
        self.form = Choice("form", _FORMS)
        self.texture = Choice("parts", _TEXTURES)

        training = visitor.training
        self.music, self.own, self.library = training.music, training.own, training.library
        self.famous = training.famous
        self.pieces = Choice("pieces", {size: str(size) for size in ARTICLE_SIZES} | {0: "All"}, 0)

        self.bars: Number[int | None] = Number("bars", None, 1, _MOST_BARS)
        self.tempo: Number[int | None] = Number("tempo", None, 40, 240)
        self.meter = Choice("meter", {None: "Automatic"} | {Meter.parse(m): m for m in METERS})
        self.key = Choice("key", {None: "Automatic"} | {key: str(key) for key in ALL_KEYS})
        self.instrument = Choice("instrument", list(INSTRUMENTS))
        self.temperature = Number("temperature", 1.0, 0.0, 3.0)
        self.max_copy: Number[int | None] = Number("max_copy", None, 1, 100)

        self.notes = Text("notes", max_chars=600)
        self.opening = PieceChoice("opening", visitor.pieces)
        self.opening_bars = Number("keep", 2, 1, _MOST_BARS - 1)
        self.notes.on_edit, self.opening.on_edit = self._use_typed_notes, self._use_opening

        self.view = Choice("view", (SHEET_TAB, WHY_TAB, LAB_TAB))
        self.column: Number[int | None] = Number("column", None, 1, 100_000)
        self.column.on_edit = partial(self.view.set, WHY_TAB)
        self.compare = Flag("compare", False)
        self.left = Number("left", 1, 0, MAX_ORDER)
        self.right = Number("right", 8, 0, MAX_ORDER)

    def read(self, query: Mapping[str, list[str]]) -> None:
        """Take an address's settings. The page shows ``chords`` as a model and a texture."""
        super().read(query)
        recipe = Recipe(self.model.value, texture=self.texture.value)
        self.model.value, self.texture.value = recipe.melody_model, recipe.harmony

    def next_seed(self) -> None:
        """Go on to another variation."""
        self.seed.set((self.seed.value + 1) % _SEEDS)

    def recipe(self, opening: Score | str | None) -> Recipe:
        """The settings as the composer takes them."""
        return Recipe(
            model=self.model.value,
            order=self.order.value,
            bars=self.bars.value or self._bars_with(opening),
            meter=self.meter.value,
            key=self.key.value,
            seed=self.seed.value,
            temperature=self.temperature.value,
            max_copy=self.max_copy.value,
            tempo_bpm=self.tempo.value,
            opening=opening,
            form=self.form.value,
            texture=self.texture.value,
        )

    def _bars_with(self, opening: Score | str | None) -> int | None:
        """A square length that leaves a phrase or more after an opening."""
        if opening is None:
            return None
        score = parse_notes(opening) if isinstance(opening, str) else opening
        return DEFAULT_BARS * ((len(score.bar_starts_quarters()) + 3) // DEFAULT_BARS + 1)

    # Of typed notes and a piece, the latest choice is the opening.

    def _use_typed_notes(self) -> None:
        if self.notes.value.strip():
            self.opening.value = None

    def _use_opening(self) -> None:
        if self.opening.value:
            self.notes.value = ""
