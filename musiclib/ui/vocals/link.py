"""The Vocals page's settings."""

from musiclib.ui.state.parameters import Choice, Flag, Link
from musiclib.ui.state.recordings import ExampleCorrections
from musiclib.ui.state.visitor import Visitor
from musiclib.vocals.detectors.registry import DETECTORS
from musiclib.vocals.timeline import LABELS


class VocalsLink(Link):
    """The recording on show, how it is analysed and played, and which folds are open."""

    def __init__(self, visitor: Visitor) -> None:
        self.recordings = visitor.recordings
        self.corrections = ExampleCorrections(self.recordings)
        self.play = Choice("play", {each: each.capitalize() for each in ("all", *LABELS)})
        self.detector = Choice("detector", {name: each.label for name, each in DETECTORS.items()})
        self.smoothing: Choice[float] = Choice("smoothing", [0, 0.5, 1, 2, 3, 5, 10, 20, 40], 1)
        self.correct = Flag("correct", False)
        self.compare = Flag("compare", False)
        self.clusters = Flag("clusters", False)

        self.edits_answered = 0  # of the table of segments
        self.edit_refusal: str | None = None
