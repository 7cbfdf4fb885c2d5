"""From the network's logits to one key and one chord for each beat."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from musiclib.harmony.analysis.network import BASS, CHORD, KEY
from musiclib.harmony.numerals import QUALITIES
from musiclib.score.model import Ints, Score
from musiclib.score.theory import Key
from musiclib.viterbi import viterbi

# In log probability: what a change costs, and what each beat in the home key gains. They were
# chosen on Liszt, Mozart and Beethoven, by networks that had not seen those pieces.
_KEY_SWITCH_COST = 8.0
_ROOT_SWITCH_COST = 0.5
_HOME_KEY_BONUS = 0.5

# Semitones from the root to each note that may be the bass, as (quality, inversion).
_BASS_SEMITONES = np.array(
    [7 * np.resize(each.fifths[: len(each.figures)], 4) % 12 for each in QUALITIES.values()]
)


def key_class(key: Key) -> int:
    """Number a key: 0 to 11 for the major keys from C, and 12 to 23 for the minor."""
    return key.tonic + 12 * (key.mode == "minor")


def decode(
    windows: Iterable[NDArray[np.float32]], score: Score, *, favour_home: bool = True
) -> Ints:
    """Choose each beat's key and root by Viterbi decoding, then its quality and bass.

    Parameters
    ----------
    windows : iterable of ndarray, each of shape (beats, 12, OUTPUT_COUNT)
        The logits for the score's beats.
    score : Score
    favour_home : bool
        Whether the score's home key is favoured a little.

    Returns
    -------
    ndarray of int, shape (beats, 4)
        The ``key_class``, the root's pitch class, an index into ``QUALITIES``, and the bass's
        pitch class.
    """
    keys, roots, qualities, basses = map(np.concatenate, zip(*map(_reduced, windows), strict=True))
    keys[:, key_class(score.key)] += _HOME_KEY_BONUS * favour_home
    key = viterbi(keys, switch_cost=_KEY_SWITCH_COST)
    root = viterbi(roots, switch_cost=_ROOT_SWITCH_COST)
    beats = np.arange(len(root))
    quality = qualities[beats, root]
    notes = (root[:, None] + _BASS_SEMITONES[quality]) % 12
    fits = np.take_along_axis(basses, notes, axis=1)
    return np.column_stack([key, root, quality, notes[beats, fits.argmax(axis=1)]])


def _reduced(logits: NDArray[np.float32]) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """The logits of the 24 keys and the 12 roots, each root's best quality, and the bass logits."""
    chords = logits[..., CHORD]
    best = chords.max(axis=2)
    roots = best + np.log(np.exp(chords - best[..., None]).sum(axis=2))
    keys = logits[..., KEY].swapaxes(1, 2).reshape(-1, 24)
    return keys, roots, chords.argmax(axis=2).astype(np.int8), logits[..., BASS][..., 0].copy()
