"""Each experiment's finding in words, worked out from the results and set beside the controls."""

import numpy as np

from musiclib.harmony.experiments.analogy import angles_by_steps
from musiclib.harmony.experiments.chords import FAR, NEAR
from musiclib.harmony.experiments.keys import TARGET_CORRELATION
from musiclib.harmony.experiments.suite import Experiments, with_controls
from musiclib.score.theory import Key, Mode

_LOOSE_CORRELATION = 0.5
_CLEAR_LEAD_KEYS = 6


def chord_finding(subject: Experiments, mode: Mode) -> str:
    """Whether the chords of a key lie nearer its tonic than foreign ones do."""
    passed, overlap, shuffled = (each.chords[mode].keys_passed for each in with_controls(subject))
    if passed >= max(overlap, shuffled) + _CLEAR_LEAD_KEYS:
        verdict = "So this is learned from the company that chords keep, not from shared notes."
    else:
        verdict = "So these vectors do not clearly beat the controls."
    text = (
        f"{_listed(NEAR[mode])} are all nearer the tonic than {_listed(FAR[mode])} in {passed} of "
        f"the 12 {mode} keys. Note overlap manages {overlap}, and shuffled slices {shuffled}. "
        f"{verdict}"
    )
    if untested := int(np.isnan(subject.chords[mode].margins).sum()):
        text += f" In {untested} keys one of the chords has no vector."
    return text


def key_finding(subject: Experiments, mode: Mode) -> str:
    """Whether distance between keys follows the circle of fifths."""
    found, overlap, shuffled = (each.keys[mode].correlation for each in with_controls(subject))
    if np.isnan(found):
        return "These vectors cover too few of the preludes' slices to place them in every key."
    strength = "loosely" if found > _LOOSE_CORRELATION else "hardly"
    strength = "closely" if found >= TARGET_CORRELATION else strength
    text = (
        f"Distance between {mode} keys {strength} follows steps round the circle of fifths: the "
        f"rank correlation is {found:.3f}. Note overlap gives {overlap:.3f}, and shuffled slices "
        f"{shuffled:.3f}."
    )
    if overlap >= TARGET_CORRELATION:
        text += (
            " Counting shared notes passes this test with no training, so it is weak evidence "
            "of learning."
        )
    if shuffled > _LOOSE_CORRELATION:
        text += " Even shuffled vectors get part of the way, because near keys use the same slices."
    return text


def angle_finding(subject: Experiments, progression: str) -> str:
    """Whether a progression is the same vector in every key."""
    found, overlap, shuffled = (
        angles_by_steps(each.angles[progression]).mean(axis=1) for each in with_controls(subject)
    )
    if np.isnan(found).any():
        return f"Some keys' {progression} chords have no vector, so the angles are incomplete."
    verdict = "so it is not" if found.mean() > 45 else "so it nearly is"
    spread = angles_by_steps(subject.angles[progression]).std(axis=1).mean()
    return (
        f"If {progression} were one direction, as man→woman is for words, its vectors would meet "
        f"at 0° in all keys. They meet at {_degrees(found)}, {verdict}. Pairs of keys that are "
        f"equally far apart agree to about {spread:.0f}°, the regularity that the paper looked "
        f"for. Note overlap gives {_degrees(overlap)}, and shuffled slices {_degrees(shuffled)}."
    )


def analogy_finding(subject: Experiments) -> str:
    """Whether transposition is a shift of the space or a rotation of it."""
    found, overlap, shuffled = (each.analogies for each in with_controls(subject))
    if found.by_rotating > max(0.5, found.by_adding_among_triads):
        verdict = "Transposition turns this space; it does not shift it."
    else:
        verdict = "Here a rotation does not clearly capture transposition."
    text = (
        f"Of {found.questions} questions like “C is to G as D is to ?”, adding vectors solves "
        f"{found.by_adding:.0%}, or {found.by_adding_among_triads:.0%} if only triads may answer. "
        f"A rotation fitted without any triad solves {found.by_rotating:.0%}. {verdict} Rotation "
        f"also scores {overlap.by_rotating:.0%} on note overlap, where transposing only relabels "
        f"the axes, and {shuffled.by_rotating:.0%} on shuffled slices."
    )
    settings = subject.embedding.settings
    if settings and settings.all_keys:
        text += " Training in all 12 keys builds this symmetry into the data."
    return text


def replacement_finding(key: Key, neighbours: int, before: float, after: list[float]) -> str:
    """How well the key survives. ``after`` has the subject's share in key, then each control's."""
    found, overlap, shuffled = after
    return (
        f"With {neighbours} neighbour{'s' * (neighbours > 1)} considered, {found:.0%} of the new "
        f"pitch classes are in {key}, against {before:.0%} in the original. Note overlap keeps "
        f"{overlap:.0%}, and shuffled slices {shuffled:.0%}."
    )


def _listed(numerals: tuple[str, ...]) -> str:
    return f"{', '.join(numerals[:-1])} and {numerals[-1]}"


def _degrees(angles: np.ndarray) -> str:
    return f"{angles.min():.0f}° to {angles.max():.0f}°"
