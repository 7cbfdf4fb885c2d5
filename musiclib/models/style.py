"""A style: the music that a listener knows, and the models that have learned it."""

from typing import NamedTuple

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import StrPath, check_output, replace_file
from musiclib.models.line import COMMON_RHYTHMS, PITCHES, Line, line_in_c
from musiclib.models.memo import Memo
from musiclib.models.protocol import MelodyModel, model_class
from musiclib.models.registry import MAX_ORDER, MEMORIES, Memory, check_order, model_info
from musiclib.progress import with_checkpoints
from musiclib.score.io.pieces import Music, as_items, as_pieces
from musiclib.score.io.style_file import SUFFIX, is_style_name, style_bytes
from musiclib.score.melody import melody
from musiclib.score.model import Floats, Ints, Score

_OWN_RHYTHMS = 24  # a style's commonest are always candidates


class Profile(NamedTuple):
    """A style's range, rhythms and register, from which the candidates for a note come.

    ``lowest`` and ``highest`` bound nearly all its pitches once they are in C. ``register`` (128)
    says how near each pitch is to those on which its pieces start, as they are written.
    """

    lowest: int
    highest: int
    rhythms: Ints
    register: Floats


class Style:
    """Music to learn from. Keep one to measure many pieces without counting again.

    Threads may share it.

    Parameters
    ----------
    music : Score, path, or iterable of them
        A path is a score, a folder, a zip or a saved style.
    max_order : int
        The highest order that may be asked for. A lower one takes less time and memory.
    part : int, optional
        Learn this part, counted from 0, and not the melody. Pieces without it are left out.

    Attributes
    ----------
    scores : list of Score

    Examples
    --------
    >>> from musiclib import builtin_set
    >>> len(Style(builtin_set("jigs")).scores)
    120
    """

    def __init__(self, music: Music, *, max_order: int = MAX_ORDER, part: int | None = None):
        self.max_order, self.part = check_order(max_order), part
        self.scores = as_pieces(music, part=part)
        if not self.scores:
            raise MusiclibError("There is no music to learn from; give at least one piece.")
        self._memo = Memo()

    @property
    def melodies(self) -> list[Score]:
        """Each piece's melody."""
        found = (melody(each, part=self.part) for each in with_checkpoints(self.scores))
        return self._memo.get("melodies", lambda: list(found))

    @property
    def lines(self) -> list[Line]:
        """The melodies in C, with their pickups."""
        found = (line_in_c(Line.of_melody(each)) for each in with_checkpoints(self.melodies))
        return self._memo.get("lines", lambda: list(found))

    @property
    def profile(self) -> Profile:
        """Its range, its rhythms and its register."""
        return self._memo.get("profile", self._find_profile)

    def _find_profile(self) -> Profile:
        pitches = np.concatenate([each.note_symbols for each in self.lines])
        lowest, highest = np.percentile(pitches, [0.5, 99.5], method="nearest").tolist()
        codes, counts = np.unique(
            np.hstack([each.rhythm for each in self.lines]), return_counts=True
        )
        commonest = codes[np.argsort(-counts, kind="stable")[:_OWN_RHYTHMS]]
        firsts = np.bincount([each.pitch[0] for each in self.melodies], minlength=PITCHES)
        distance = np.arange(PITCHES)[:, None] - np.arange(PITCHES)
        register = (1 + (distance / 5) ** 2) ** -2 @ firsts  # Student's t, for its long tails
        return Profile(lowest, highest, np.union1d(COMMON_RHYTHMS, commonest), register)

    def knows(self, tune: Score) -> bool:
        """Whether one of its melodies has just this line's intervals."""
        known = (np.diff(each.pitch).tobytes() for each in self.melodies)
        return np.diff(tune.pitch).tobytes() in self._memo.get("intervals", lambda: set(known))

    def model(self, name: str, memory: Memory) -> MelodyModel:
        """One of the registry's melody models, fitted to this music."""
        info = model_info(name, melody_only=True)
        if memory not in MEMORIES:
            raise MusiclibError("The memory must be long, short or both.")
        fitted = self._memo.get(
            info, lambda: model_class(info).fit(self.lines, max_order=self.max_order)
        )
        return fitted.with_memory(memory)


def as_style(music: Style | Music) -> Style:
    """A style as it is, or the style of some music."""
    return music if isinstance(music, Style) else Style(music)


def check_style_output(output: StrPath, inputs: list[StrPath]) -> None:
    """Refuse a name that is not a style's, or that is one of the inputs."""
    if not is_style_name(output):
        raise MusiclibError(f"{output} must end in {SUFFIX}.")
    check_output(output, inputs)


def save_style(music: Music, path: StrPath, *, part: int | None = None) -> list[Score]:
    """Save some music as one file, which can then stand wherever training music does.

    Parameters
    ----------
    music : Score, path, or iterable of them
    path : path
        It must end in ``.npz``, and not be one of the inputs.
    part : int, optional
        Keep only this part, counted from 0. Pieces without it are left out.

    Returns
    -------
    list of Score
        The pieces that were saved.

    Examples
    --------
    >>> save_style(["my jigs", "reel.abc"], "irish.npz")  # doctest: +SKIP
    """
    items = as_items(music)
    check_style_output(path, [each for each in items if not isinstance(each, Score)])
    scores = [s if part is None else s.only_part(part) for s in Style(items, part=part).scores]
    replace_file(path, style_bytes(scores))
    return scores
