"""Telling a pentatonic tune, which takes no leading tones that it lacks and may end on any note."""

from collections.abc import Sequence

import numpy as np

from musiclib.harmony.harmonizing.steps import Step

_LEAST_NOTES = 16
_LEAST_SHARE = 0.94  # of the tune's length; ornaments may lie outside the five notes


def pentatonic_scale(steps: Sequence[Step]) -> set[int] | None:
    """The diatonic scale in which to set a pentatonic tune, or None for any other tune.

    Three scales hold any five notes a fifth apart. This is the one that holds most of the tune's
    other notes, or else the nearest to its key's signature.

    Parameters
    ----------
    steps : sequence of Step
        All in one key.

    Returns
    -------
    set of int or None
        Semitones above the tonic.
    """
    key, notes = steps[0].key, list({note for step in steps for note in step.notes})
    # Places on the circle of fifths, from the flattest note of the signature's scale.
    places = [(7 * note.pitch - key.sharps + 1) % 12 for note in notes]
    lengths = np.bincount(places, [note.end - note.start for note in notes], 12)
    runs = lengths[(np.arange(12)[:, None] + np.arange(7)) % 12]
    first = int(runs[:, :5].sum(axis=1).argmax())
    five = runs[first, :5]
    if len(notes) < _LEAST_NOTES or not five.all() or five.sum() < _LEAST_SHARE * lengths.sum():
        return None
    starts = ((first - flats) % 12 for flats in range(3))
    start = max(starts, key=lambda each: (runs[each].sum().round(6), -min(each, 12 - each)))
    return {(7 * (key.sharps - 1 + start + each) - key.tonic) % 12 for each in range(7)}
