"""Comparing two sets of music by their chords, their progressions and their own embeddings."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import PACKAGE_DATA
from musiclib.harmony.analysis.analyse import analyse_harmony
from musiclib.harmony.experiments.chords import chord_distances
from musiclib.harmony.names import MODES, check_mode
from musiclib.harmony.train import Progress, train_embedding
from musiclib.score.io.pieces import Music, as_pieces
from musiclib.score.theory import Mode

PROFILES_FILE = PACKAGE_DATA / "harmony_profiles.json"
ARROW = " → "

_PRIOR_COUNT = 100  # imaginary chords, shared out as in the two sets together
_LEAST_Z_SCORE = 2.0


@dataclass(frozen=True, repr=False)
class HarmonyProfile:
    """What a set of music does, in its major and in its minor passages.

    Attributes
    ----------
    pieces : int
    chords, progressions : dict of mode to dict of str to int
        How often each Roman numeral arrives, and each pair (``"V7 → I"``), ignoring inversions.
    distances : dict of mode to list of float
        From the tonic to each of the 24 triads, in the order of ``chord_distances``, for vectors
        trained on this music alone. NaN for a triad that it never has.
    """

    pieces: int
    chords: dict[Mode, dict[str, int]]
    progressions: dict[Mode, dict[str, int]]
    distances: dict[Mode, list[float]]

    def __repr__(self) -> str:
        chords = sum(sum(each.values()) for each in self.chords.values())
        return f"<HarmonyProfile: {chords:,} chords in {self.pieces:,} pieces>"


@dataclass(frozen=True)
class Difference:
    """A chord or progression, its share of each set, and a z-score, above 0 for the first set."""

    name: str
    first_share: float
    second_share: float
    z_score: float


@dataclass(frozen=True)
class HarmonyComparison:
    """What tells two sets apart, from the most typical of the first to that of the second."""

    chords: list[Difference]
    progressions: list[Difference]


def harmony_profile(scores: Music, *, progress: Progress | None = None) -> HarmonyProfile:
    """Analyse some music, count its chords and progressions, and train an embedding on it.

    Parameters
    ----------
    scores : Score, path, or an iterable of these
    progress : callable, optional
        Called now and then with the share done. An exception that it raises ends the work.

    Returns
    -------
    HarmonyProfile

    Examples
    --------
    >>> compare_harmony(harmony_profile("bach/"), harmony_profile("chopin/"))  # doctest: +SKIP
    """
    scores, report = as_pieces(scores), progress or (lambda _: None)
    embedding = train_embedding(scores, progress=lambda done: report(done / 2))
    chords: dict[Mode, Counter[str]] = {mode: Counter() for mode in MODES}
    progressions: dict[Mode, Counter[str]] = {mode: Counter() for mode in MODES}
    for done, score in enumerate(scores, 1):
        for key, beats in groupby(analyse_harmony(score).beats, lambda beat: beat.key):
            sounding = (beat.chord.plain_numeral for beat in beats if beat.chord)
            numerals = [numeral for numeral, _ in groupby(sounding)]
            chords[key.mode].update(numerals)
            progressions[key.mode].update(map(ARROW.join, pairwise(numerals)))
        report(0.5 + done / len(scores) / 2)
    return HarmonyProfile(
        len(scores),
        {mode: dict(each.most_common()) for mode, each in chords.items()},
        {mode: dict(each.most_common()) for mode, each in progressions.items()},
        {
            mode: np.round(chord_distances(embedding, mode).distances.mean(axis=0), 3).tolist()
            for mode in MODES
        },
    )


@cache
def shipped_profiles() -> dict[str, HarmonyProfile]:
    """Load the profiles that ``python -m training.harmony_counts`` made.

    Returns
    -------
    dict of str to HarmonyProfile
        By name, such as ``"Chopin mazurkas"``.
    """
    stored = json.loads(PROFILES_FILE.read_bytes())["profiles"]
    return {name: HarmonyProfile(**fields) for name, fields in stored.items()}


def compare_harmony(
    first: HarmonyProfile | str,
    second: HarmonyProfile | str,
    *,
    mode: Mode = "major",
    count: int = 5,
) -> HarmonyComparison:
    """Find the chords and progressions that most tell two sets of music apart.

    They are ranked by the log odds ratio with an informative Dirichlet prior, over its standard
    error, so that neither the commonest chords nor the rarest win by default.

    Parameters
    ----------
    first, second : HarmonyProfile or str
        From ``harmony_profile``, or the name of a profile that ships with Musiclib.
    mode : {"major", "minor"}
        Which passages are compared, so that a taste for minor keys is not all that shows.
    count : int
        The most that are listed for each set. Differences that chance explains are left out.

    Returns
    -------
    HarmonyComparison

    Examples
    --------
    >>> compare_harmony("Bach chorales", "Chopin mazurkas").chords[-1].name
    'V7'
    """
    check_mode(mode)
    one, other = _profile(first), _profile(second)
    return HarmonyComparison(
        _differences(one.chords[mode], other.chords[mode], count),
        _differences(one.progressions[mode], other.progressions[mode], count),
    )


def _profile(given: HarmonyProfile | str) -> HarmonyProfile:
    if isinstance(given, HarmonyProfile):
        return given
    if given not in shipped_profiles():
        raise MusiclibError(f"The profiles that ship are {', '.join(shipped_profiles())}.")
    return shipped_profiles()[given]


def _differences(
    first: Mapping[str, int], second: Mapping[str, int], count: int
) -> list[Difference]:
    together = Counter(first) + Counter(second)
    if not (first and second and len(together) > 1):
        return []
    totals = sum(first.values()), sum(second.values())
    found = []
    for name, both in together.items():
        prior = _PRIOR_COUNT * both / sum(totals)
        counts = first.get(name, 0), second.get(name, 0)
        one, other = (
            math.log((each + prior) / (total + _PRIOR_COUNT - each - prior))
            for each, total in zip(counts, totals, strict=True)
        )
        z_score = (one - other) / math.sqrt(sum(1 / (each + prior) for each in counts))
        found.append(Difference(name, counts[0] / totals[0], counts[1] / totals[1], z_score))
    found.sort(key=lambda each: -each.z_score)
    return [
        *(each for each in found[:count] if each.z_score >= _LEAST_Z_SCORE),
        *(each for each in found[::-1][:count][::-1] if each.z_score <= -_LEAST_Z_SCORE),
    ]
