"""The octave in which a new tune sounds."""

import numpy as np

from musiclib.generation.planning.templates import Template
from musiclib.score.theory import Key

_SOPRANO = (60, 81)
_CENTRES = (36, 90)  # a tune's mean pitch stays within these, wherever its training music lies


def sounding_shift(sources: list[Template], style: list[Template], key: Key) -> int:
    """The semitones from C up to ``key``, in an octave that suits the style.

    Every tune is put within half an octave of one centre, which is chosen so that the style's own
    pieces, moved to this key, would on average lie where they were written.
    """
    in_key = np.array([each.mean_pitch for each in style]) - key.semitones_to_c
    written = np.mean([each.mean_pitch + each.sounding_shift for each in style])
    centres = np.clip(written, *_CENTRES) + np.array([0, -1, 1, -2, 2, -3, 3])[:, None]
    moved = in_key + 12 * np.round((centres - in_key) / 12)
    centre = centres[np.abs(moved.mean(axis=1) - centres[0]).argmin(), 0]
    own = np.median([each.mean_pitch for each in sources]) - key.semitones_to_c
    return 12 * round((centre - own) / 12) - key.semitones_to_c


def for_a_soprano(sources: list[Template], shift: int) -> int:
    """The shift, moved by octaves if that brings more of the notes within a soprano's range."""
    pitches = np.concatenate([each.events.pitches for each in sources])

    def strain(moved: int) -> int:
        return int(np.abs(np.clip(pitches + moved, *_SOPRANO) - pitches - moved).sum())

    return min((shift + 12 * octaves for octaves in (0, 1, -1, 2)), key=strain)
