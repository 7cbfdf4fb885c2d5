"""The Score page's settings."""

from musiclib.models.registry import MAX_ORDER, MELODY_MODELS, MODELS, SURPRISE_MODEL, Memory
from musiclib.score.melody import top_line
from musiclib.ui.state.parameters import Choice, Flag, Link, Number, Parameter
from musiclib.ui.state.pieces import Piece
from musiclib.ui.state.visitor import Visitor

_MEMORIES: dict[Memory, str] = {"both": "Both", "long": "Long-term", "short": "Short-term"}


class ScoreLink(Link):
    """The piece, with its corrections, the form of its picture, and the listener."""

    def __init__(self, visitor: Visitor) -> None:
        self.piece = visitor.piece
        self.voices = Flag("voices", False)
        self.fold = Flag("fold", False)

        self.surprise = Flag("surprise", False)
        training = visitor.training
        self.music, self.own, self.library = training.music, training.own, training.library
        self.model = Choice("model", MELODY_MODELS, SURPRISE_MODEL)
        self.order = Number("order", MODELS[SURPRISE_MODEL].usual_order, 0, MAX_ORDER)
        self.memory = Choice("memory", _MEMORIES)
        self.measure = Choice("of", ("Pitch", "Rhythm"))
        self.column: Number[int | None] = Number("column", None, 1, 100_000)
        self.whose = Flag("whose", False)

        self.voices.on_edit, self.surprise.on_edit = self._show_voices, self._show_surprise
        self.model.on_edit = self._use_usual_order

    def query(self) -> dict[str, list[str]]:
        """The listener is left out while no surprise is shown."""
        shown: list[Parameter] = [self.piece, self.voices, self.fold]
        names = {each.name for each in (self.parameters() if self.surprise.value else shown)}
        return {name: texts for name, texts in super().query().items() if name in names}

    @property
    def polyphonic(self) -> bool:
        """Whether every voice is shown. Surprise is about the melody alone."""
        return self.voices.value and not self.surprise.value

    def show_upload_whole(self, piece: Piece) -> None:
        """A picture of every voice is shown as one."""
        if piece.is_picture and piece.upload:
            self.voices.set(len(top_line(piece.upload)) < len(piece.upload))

    def _show_voices(self) -> None:
        self.surprise.value &= not self.voices.value

    def _show_surprise(self) -> None:
        self.voices.value &= not self.surprise.value

    def _use_usual_order(self) -> None:
        self.order.value = MODELS[self.model.value].usual_order
