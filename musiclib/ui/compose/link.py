"""The Compose page's settings. The tune itself is one of them."""

import re
from itertools import accumulate

from musiclib.audio.synth import INSTRUMENTS
from musiclib.generation.recipe import DEFAULT_ORDER
from musiclib.harmony.harmonizing import TEXTURES
from musiclib.models.registry import DEFAULT_MODEL, MAX_ORDER, MELODY_MODELS
from musiclib.score.theory import Key, Meter
from musiclib.ui.compose.sketch import Note, Sketch
from musiclib.ui.state.parameters import Choice, Link, Number, Parameter
from musiclib.ui.state.visitor import Visitor

TAKES = 3
SEEDS = 1_000_000


def opening_sketch() -> Sketch:
    """Four bars, and four more left empty."""
    pitches = (65, 69, 72, 74, 72, 69, 77, 74, 77, 74, 72, 69, 70, 69, 67, 65)
    lengths = (24, 24, 36, 12, 24, 24, 48, 24, 12, 12, 24, 24, 12, 12, 24, 48)
    notes = map(Note, accumulate(lengths, initial=0), lengths, pitches)
    return Sketch(tuple(notes), 8, Key.parse("F major"), Meter())


class SketchParameter(Parameter):
    """A whole tune. It remembers if an address held one that could not be read."""

    is_damaged = False

    def set(self, value: Sketch | None) -> None:
        self.is_damaged = False
        super().set(value)

    def parse(self, texts: list[str]) -> Sketch:
        self.is_damaged = True
        sketch = Sketch.decoded(texts[-1])
        self.is_damaged = False
        return sketch

    def format(self, value: Sketch | None) -> list[str]:
        return [value.encoded()] if value else []


class Bars(Parameter[range | None]):
    """Some bars in a row, written like ``3-4``, or none."""

    def parse(self, texts: list[str]) -> range | None:
        if not (match := re.fullmatch(r"(\d{1,4})-(\d{1,4})", texts[-1])):
            raise ValueError(texts[-1])
        return range(int(match[1]), int(match[2]) + 1) or None

    def format(self, value: range | None) -> list[str]:
        return [f"{value[0]}-{value[-1]}"] if value else []


class ComposeLink(Link):
    """The tune as it is shown, what is on offer in its place, and how it is harmonized."""

    def __init__(self, visitor: Visitor) -> None:
        self.tune = SketchParameter("tune", opening_sketch())
        self.bars = Bars("bars", None)

        # While takes are on offer, ``tune`` holds the chosen one, and this what it replaced.
        self.original = SketchParameter("original", None)
        labels = {0: "Before"} | {take: f"Take {take}" for take in range(1, TAKES + 1)}
        self.take = Choice("take", labels, 1)
        self.seed = Number("seed", 0, 0, SEEDS)
        self.take.on_edit = self.ask_for_take

        self.model = Choice("model", list(MELODY_MODELS), DEFAULT_MODEL)
        self.order = Number("order", DEFAULT_ORDER, 0, MAX_ORDER)
        self.temperature = Number("temperature", 1.0, 0.0, 3.0)
        training = visitor.training
        self.music, self.own, self.library = training.music, training.own, training.library
        self.famous = training.famous
        for each in (self.model, self.order, self.temperature):
            each.on_edit = self.ask_for_take

        textures = {name: texture.label for name, texture in TEXTURES.items()}
        self.texture = Choice("harmony", {"": "Tune alone"} | textures)
        self.reading = Number("reading", 1, 0, SEEDS)
        self.texture.on_edit = self.reading.on_edit = self.play_from
        self.instrument = Choice("instrument", list(INSTRUMENTS))

        self.wants_take = False
        self.notice = ""  # about the piece that was last opened
        self.answered = 0  # the number of the browser's last edit
        self.cue: dict[str, float] | None = None  # where the browser is to start playing

    @property
    def sketch(self) -> Sketch:
        """The tune that is shown."""
        return self.tune.value

    @property
    def selection(self) -> range | None:
        """The selected bars that the grid has."""
        bars, sketch = self.bars.value, self.sketch
        chosen = bars and range(max(bars.start, sketch.bar_at(0)), min(bars.stop, sketch.bars + 1))
        return chosen or None

    def edit(self, sketch: Sketch) -> None:
        """Change the tune. That settles any choice between takes."""
        self.tune.set(sketch)
        self.notice = ""
        self.close_takes()

    def offer_takes(self, bars: range) -> None:
        """Have these bars written anew, or other takes of them if some are on offer."""
        self.original.value = self.original.value or self.sketch
        self.bars.value = bars
        self.seed.value = (self.seed.value + 1) % SEEDS
        self.take.set(1)

    def ask_for_take(self) -> None:
        """Have the chosen take put into the tune, if takes are on offer."""
        self.wants_take = bool(self.original.value)

    def close_takes(self) -> None:
        """Keep the tune as it is shown."""
        self.original.value, self.take.value, self.wants_take = None, 1, False

    def play_from(self, tick: int = 0) -> None:
        """Have the browser play the tune, once it is shown."""
        number = self.cue["number"] + 1 if self.cue else 1
        self.cue = {"number": number, "start_s": self.sketch.seconds(tick)}
