"""The models that pages and commands offer. To add one, write its module and list it here.

This module imports no model, so that a command's help is quick.
"""

from dataclasses import dataclass
from typing import Literal, get_args

from musiclib.errors import MusiclibError

MAX_ORDER = 12

# What a model remembers: the training music, the piece so far, or both.
Memory = Literal["both", "long", "short"]
MEMORIES: tuple[Memory, ...] = get_args(Memory)


@dataclass(frozen=True)
class ModelInfo:
    """What pages and commands need to know about a model.

    Attributes
    ----------
    name : str
        What ``--model`` and a link call it.
    implementation : str
        Its class, as ``module:Class``, which ``protocol.model_class`` imports.
    description : str
        One sentence for the page.
    at_high_order : str
        What the order lab says about too high an order.
    best_orders : tuple of int
        The orders that ``evaluate`` chooses among, unless it is given one.
    follows_key : bool
        Whether it reads a piece's key, and so can be evaluated without moving pieces to C.
    melody_model : str or None
        For a model whose tunes are harmonized, the model that writes the melody.
    """

    name: str
    implementation: str
    description: str
    at_high_order: str = ""
    best_orders: tuple[int, ...] = (MAX_ORDER,)
    follows_key: bool = False
    melody_model: str | None = None

    @property
    def polyphonic(self) -> bool:
        """Whether its tunes are set in four parts."""
        return self.melody_model is not None

    @property
    def usual_order(self) -> int:
        """The order for a piece that cannot be used to choose one."""
        return self.best_orders[len(self.best_orders) // 2]


MODELS = {
    each.name: each
    for each in (
        ModelInfo(
            "viewpoints",
            "musiclib.models.viewpoints.model:ViewpointModel",
            "Weighs pitch, interval, key and rhythm at once, and remembers its own motifs.",
            "This model has learned how little to trust a context that it met only once; choose "
            "the plain model to see one that overfits.",
            follows_key=True,
        ),
        ModelInfo(
            "plain",
            "musiclib.models.ppm:MelodyPPM",
            "One Markov chain on the picture's columns, as in the article.",
            "Too high an order overfits: a long context occurs only once in the training music, "
            "so the model copies what came next.",
            best_orders=(0, 1, 2, 3, 4),
        ),
        ModelInfo(
            "neural",
            "musiclib.models.neural.model:NeuralModel",
            "The viewpoints, with a network that has learned from thousands of folk tunes.",
            "The order limits only the viewpoints: the network reads far back at any order, so "
            "even order 0 predicts well.",
            follows_key=True,
        ),
        ModelInfo(
            "chords",
            "musiclib.models.viewpoints.model:ViewpointModel",
            "A tune by the viewpoints, set in four parts.",
            follows_key=True,
            melody_model="viewpoints",
        ),
    )
}
MELODY_MODELS = tuple(name for name, each in MODELS.items() if not each.polyphonic)
DEFAULT_MODEL = "viewpoints"
SURPRISE_MODEL = "neural"  # it predicts best

# Models for comparison, which Python calls take by name but no page or command offers.
CONTROLS = {
    "network": ModelInfo(
        "network",
        "musiclib.models.neural.model:NetworkAlone",
        "The neural model's network alone. Its pitches ignore the training music and the key.",
        follows_key=True,
    )
}


def model_info(name: str, *, melody_only: bool = False) -> ModelInfo:
    """The registry's entry for a name, which with ``melody_only`` must not be polyphonic."""
    if name in CONTROLS:
        return CONTROLS[name]
    names = [each.name for each in MODELS.values() if not (melody_only and each.polyphonic)]
    if name not in names:
        raise MusiclibError(f"The model must be {', '.join(names[:-1])} or {names[-1]}.")
    return MODELS[name]


def check_order(order: int) -> int:
    """The order, if the models can have it."""
    if not 0 <= order <= MAX_ORDER:
        raise MusiclibError(f"The order must be from 0 to {MAX_ORDER}.")
    return order
