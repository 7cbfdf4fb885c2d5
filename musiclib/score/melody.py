"""Picking the melody out of a score."""

from dataclasses import replace

import numpy as np

from musiclib.score.model import EPSILON_QUARTERS, Score

_LEGATO_QUARTERS = 0.2  # a player's fingers overlap neighbouring notes by less than this


def melody(score: Score, *, part: int | None = None) -> Score:
    """The top line of the whole score, or of one part (an index into ``part_names``).

    A held note gives way only to a note at least as high, so the accompaniment under it never
    cuts it short.
    """
    if part is not None:
        score = score.only_part(part)
    order = np.lexsort((score.duration_quarters, score.pitch, score.onset_quarters.round(6)))
    tops = score.select(
        order[np.diff(score.onset_quarters[order], append=np.inf) > EPSILON_QUARTERS]
    )

    kept = []
    held_pitch, held_end, held_duration = -1, 0.0, 0.0
    for index, (onset, duration, pitch) in enumerate(tops.notes()):
        legato = min(_LEGATO_QUARTERS, duration / 3, held_duration / 3)
        if pitch >= held_pitch or held_end - onset < legato:
            kept.append(index)
            held_pitch, held_end, held_duration = pitch, onset + duration, duration
    line = tops.select(np.array(kept, dtype=np.int64))
    room = np.diff(line.onset_quarters, append=np.inf)
    cut = room < line.duration_quarters - EPSILON_QUARTERS
    return replace(
        line,
        duration_quarters=np.where(cut, room, line.duration_quarters),
        part=np.zeros_like(line.part),
        part_names=("Melody",),
    )
