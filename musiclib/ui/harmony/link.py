"""The Harmony page's settings."""

from dataclasses import dataclass

from musiclib.errors import MusiclibError
from musiclib.harmony.comparison import shipped_profiles
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments.analogy import PROGRESSIONS
from musiclib.harmony.experiments.keys import circle
from musiclib.harmony.experiments.replace import DEFAULT_NEIGHBOURS
from musiclib.harmony.experiments.suite import Experiments, shipped_experiments
from musiclib.harmony.names import MODES, TRIADS, chord_name, parse_chord
from musiclib.harmony.settings import OURS, RANGES, EmbeddingSettings
from musiclib.harmony.slices import pitch_classes
from musiclib.score.theory import PITCH_CLASS_NAMES
from musiclib.ui.state.parameters import Choice, Choices, Flag, Link, Number, Parameter
from musiclib.ui.state.pieces import Selection
from musiclib.ui.state.visitor import Visitor

TABS = ("Map", "Follow a piece", "Compare", "Chords", "Keys", "Analogy", "Replace", "Train")
MOST_CHORDS = 16  # in a progression
CHOSEN_PIECES = "Pieces that I choose"
MAP_CONTENTS = ("Triads", "Chords", "500 slices")

OWN_VECTORS = "own"
_VECTORS = {"ours": "Ours", "paper": "Paper’s settings", OWN_VECTORS: "Yours"}


class Progression(Parameter[tuple[int, ...]]):
    """Slices in order, written by name."""

    def parse(self, texts: list[str]) -> tuple[int, ...]:
        try:
            return tuple(map(parse_chord, texts[:MOST_CHORDS]))
        except MusiclibError as error:
            raise ValueError(texts) from error

    def format(self, value: tuple[int, ...]) -> list[str]:
        return list(map(chord_name, value))


@dataclass(frozen=True)
class ComparedSet:
    """One side of a comparison: a set that ships, or else the ``pieces`` that a visitor chose."""

    music: Choice[str]
    pieces: Selection


def _compared_set(name: str, default: str, visitor: Visitor) -> ComparedSet:
    music = Choice(name, [*shipped_profiles(), CHOSEN_PIECES], default)
    pieces = Selection(f"{name}-pieces", visitor.pieces, lambda: music.value == CHOSEN_PIECES)
    return ComparedSet(music, pieces)


class HarmonyLink(Link):
    """The settings of every tab."""

    def __init__(self, visitor: Visitor) -> None:
        self.visitor = visitor
        self.view = Choice("view", TABS)
        self.vectors = Choice("vectors", _VECTORS)

        self.notes = Choices("notes", PITCH_CLASS_NAMES, ("C", "E", "G"))
        self.notes.on_edit = self._play_chord
        self.is_chord_new = False
        self.show = Choice("show", MAP_CONTENTS, "Chords")
        self.chords = Progression("chords", ())

        self.first = _compared_set("first", "Bach chorales", visitor)
        self.second = _compared_set("second", "Chopin mazurkas", visitor)
        self.mode = Choice("mode", {mode: f"{mode.capitalize()} keys" for mode in MODES})
        self.distances = Flag("distances", False)

        self.tonic = Choice("tonic", [key for mode in MODES for key in circle(mode)])
        triads = list(map(chord_name, TRIADS))
        self.a, self.b, self.c = (Choice(name, triads, triads[i]) for i, name in enumerate("abc"))
        self.progression = Choice("progression", list(PROGRESSIONS), "I→V")
        self.angles = Flag("angles", False)

        self.piece = visitor.piece
        self.neighbours = Number("neighbours", DEFAULT_NEIGHBOURS, 1, 30)
        self.beat: Number[int | None] = Number("beat", None, 1, 100_000)

        training = visitor.training
        self.music, self.own, self.library = training.music, training.own, training.library
        self.window = Number("window", OURS.window, 1, 12)
        self.size = Choice("size", (2, 4, 8, 16, 32, 64, 128, 256), OURS.size)
        sizes = (50, 100, 200, 500, 1000, 2000, OURS.vocabulary)
        self.vocabulary = Choice("vocabulary", sizes, OURS.vocabulary)
        self.seed = Number("seed", OURS.seed, *RANGES["seed"])
        self.all_keys = Flag("all-keys", True)

    def parameters(self) -> list[Parameter]:
        sides = self.first.music, self.first.pieces, self.second.music, self.second.pieces
        return [*super().parameters(), *sides]

    def subject(self) -> Experiments | None:
        """The vectors on show; or None, if the link names another visitor's own."""
        name = self.vectors.value
        return self.visitor.vectors if name == OWN_VECTORS else shipped_experiments(name)

    def choose_chord(self, slice_: int) -> None:
        """Show this slice on the map, and play it."""
        self.notes.set(PITCH_CLASS_NAMES[each] for each in pitch_classes(slice_))

    def _play_chord(self) -> None:
        self.is_chord_new = True

    def settings(self) -> EmbeddingSettings:
        """How the Train tab trains."""
        return EmbeddingSettings(
            window=self.window.value,
            size=self.size.value,
            vocabulary=self.vocabulary.value,
            all_keys=self.all_keys.value,
            seed=self.seed.value,
        )

    def adopt(self, embedding: Embedding) -> Experiments:
        """Keep an embedding as the visitor's own, and show it."""
        self.visitor.vectors = Experiments(embedding)
        self.vectors.set(OWN_VECTORS)
        return self.visitor.vectors

    def give_up(self, loaded: list[Experiments]) -> None:
        """Forget the visitor's own vectors, if they are among these."""
        if self.visitor.vectors in loaded:
            self.visitor.vectors = None
            self.vectors.set(self.vectors.default)
