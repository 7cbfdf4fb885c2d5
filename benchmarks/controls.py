"""A tour of every page's controls, which a browser or a websocket tab can take."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from musiclib.corpus.builtin import BUILTIN_PIECES, BUILTIN_SETS
from musiclib.evidence import TOPICS

PATIENCE_S = 40


Kind = Literal[
    "button",
    "fold",
    "menu",
    "note",
    "option",
    "page",
    "picture",
    "slider",
    "switch",
    "tab",
    "text",
    "upload",
]


@dataclass(frozen=True)
class Control:
    """A control, found by its ``kind`` and the start of its ``label``, in any ``popover``.

    ``value`` is a menu's option, the text to type, a slider's step (1 or -1), the column of a
    picture, the pitch of a note to draw, or the file to upload.
    """

    kind: Kind
    label: str = ""
    value: str | int | Path | None = None
    popover: str = ""


@dataclass(frozen=True)
class Answer:
    """Seconds from the use of a control until its result is shown, and until that can be played."""

    shown_s: float
    playable_s: float


class Tab(Protocol):
    """One visitor."""

    def use(self, control: Control) -> Answer:
        """Change a control, and wait for the page and for any job that this starts."""

    def errors(self) -> list[str]:
        """The exceptions and error messages on the page."""


def tours() -> dict[str, list[Control]]:
    """The controls to use on each page, in turn, from its default settings."""
    pieces, sets = list(BUILTIN_PIECES)[1:], list(BUILTIN_SETS.values())
    models = [Control("option", name) for name in ("plain", "neural", "viewpoints")]
    return {
        "Score": [
            *(Control("menu", "Piece", title) for title in pieces),
            *[Control("switch", "Every voice")] * 2,
            Control("switch", "Surprise"),
            Control("picture", value=5),
            *models,
        ],
        "Generate": [
            *[Control("slider", "Markov order", 1)] * 8,
            *[Control("button", "Another variation")] * 3,
            *models,
            Control("slider", "Temperature", 1, popover="More settings"),
            Control("menu", "Form", "A A B A"),
            *(Control("menu", "Training music", label) for label in [*sets[1:], sets[0]]),
            Control("tab", "Why this note?"),
            Control("picture", value=5),
            Control("menu", "Harmony", "Four parts"),
            Control("tab", "Order lab"),
        ],
        "Compose": [
            Control("note", value=72),
            Control("button", "Continue"),
            Control("option", "Take 2"),
            Control("button", "Keep"),
            Control("button", "Vary"),
            Control("button", "Keep"),
            Control("button", "Harmonize"),
            Control("note", value=74),
        ],
        "Harmony": [
            Control("button", "G7"),
            Control("option", "500 slices"),
            *(Control("tab", name) for name in ("Chords", "Keys", "Analogy", "Replace", "Compare")),
            Control("tab", "Follow a piece"),
            Control("picture", value=5),
            Control("menu", "Piece", pieces[1]),
            Control("tab", "Train"),
        ],
        "Vocals": [
            *(Control("slider", "Smoothing", step) for step in (1, 1, -1)),
            Control("option", "Vocal"),
            Control("fold", "Correct the segments"),
        ],
        "Library": [
            Control("text", "Composer", words) for words in ("chopin", "schubert nacht", "quartet")
        ],
        "Lesson": [Control("button", "Next")] * 2,
        "Evidence": [Control("tab", topic) for topic in list(TOPICS)[1:3]],
    }


TRAIN = Control("button", "Train")  # where the Harmony page's tour ends
