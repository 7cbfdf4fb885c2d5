"""Turning voiced chords into parts: a chorale's three lower voices, or a keyboard's figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from musiclib.harmony.harmonizing.figuration import figured_voices
from musiclib.harmony.harmonizing.steps import SLACK_QUARTERS, Note, Place, Step
from musiclib.harmony.harmonizing.voicing import RANGES, Voicing


@dataclass(frozen=True)
class Texture:
    """A way to play the chords.

    Attributes
    ----------
    label : str
    part_names : tuple of str
        From the top; the first is the tune.
    loudness : float
        The added parts' velocity, as a share of the tune's.
    write : callable
        From the steps, their voicings and a random generator, each added part's notes.
    """

    label: str
    part_names: tuple[str, ...]
    loudness: float
    write: Callable[[Sequence[Step], Sequence[Voicing], np.random.Generator], list[list[Note]]]


def _accompaniment(
    steps: Sequence[Step], voicings: Sequence[Voicing], _random: np.random.Generator
) -> list[list[Note]]:
    """The bass on each beat and the inner voices after it; all together at a cadence."""
    inner: list[Note] = []
    bass: list[Note] = []
    for step, voicing in zip(steps, voicings, strict=True):
        *upper, lowest = zip(voicing.pitches, voicing.spellings, strict=True)
        bass.append(Note(step.start, step.end, *lowest))
        pulses = int((step.end - step.start + SLACK_QUARTERS) / step.pulse)
        if step.place >= Place.CADENCE or pulses < 2:
            spans = [(step.start, step.end)]
        else:
            ends = [step.end - step.pulse * each for each in range(pulses - 1)]
            spans = [(end - step.pulse, end) for end in reversed(ends)]
        inner += [Note(*span, *note) for span in spans for note in dict.fromkeys(upper)]
    return [inner, bass]


TEXTURES = {
    "chorale": Texture("Four parts", ("Soprano", *RANGES), 0.85, figured_voices),
    "accompaniment": Texture("Accompaniment", ("Melody", "Chords", "Bass"), 0.75, _accompaniment),
}
