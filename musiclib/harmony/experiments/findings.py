"""Each experiment's finding in words, worked out from the results and set beside the controls."""

from collections.abc import Sequence

import numpy as np

from musiclib.harmony.experiments.analogy import angles_by_steps
from musiclib.harmony.experiments.chords import FAR, NEAR
from musiclib.harmony.experiments.suite import Experiments, shipped_experiments
from musiclib.harmony.storage import CONTROLS, LABELS
from musiclib.score.theory import Key, Mode

CONTROL_DESCRIPTIONS = {
    "shuffled-within": "is our model, trained after shuffling the beats of each piece",
    "shuffled": "is trained after shuffling beats across all pieces and keys",
    "overlap": "is not trained, and only compares the notes of two slices",
    "overlap-fifths": "is the same, with 1% of the fifth above each note added",
}
NO_PROGRESSIONS = "the test shows which slices share a piece, and nothing about progressions"

_CLOSE_CORRELATION = 0.97
_LOOSE_CORRELATION = 0.5


def controls_note(*, emphasis: str = "") -> str:
    """Say what each control is.

    Parameters
    ----------
    emphasis : str
        Put on both sides of each control's name, such as ``"**"`` for Markdown.

    Returns
    -------
    str
    """
    sentences = (
        f"{emphasis}{LABELS[name]}{emphasis} {CONTROL_DESCRIPTIONS[name]}." for name in CONTROLS
    )
    return " ".join(["The controls:", *sentences])


def chord_finding(subject: Experiments, mode: Mode) -> str:
    """Say whether the chords of a key lie nearer its tonic than foreign ones, and what that shows.

    Parameters
    ----------
    subject : Experiments
    mode : {"major", "minor"}

    Returns
    -------
    str
    """
    found = subject.chords[mode]
    within, overlap, fifths = (
        shipped_experiments(name).chords[mode]
        for name in ("shuffled-within", "overlap", "overlap-fifths")
    )
    text = (
        f"{_listed(NEAR[mode])} are all nearer the tonic than {_listed(FAR[mode])} in "
        f"{found.keys_passed} of the 12 {mode} keys."
    )
    if found.keys_tied:
        text += f" In {found.keys_tied} they tie."
    if untested := int(np.isnan(found.margins).sum()):
        text += f" In {untested} keys one of the chords has no vector."
    text += f" Vectors trained on beats shuffled within each piece pass in {within.keys_passed}"
    text += f", so {NO_PROGRESSIONS}." if within.keys_passed >= found.keys_passed else "."
    text += (
        f" Note overlap ties in {overlap.keys_tied}, and with 1% of each note's fifth added it "
        f"passes in {fifths.keys_passed}"
    )
    return text + (", with no training at all." if fifths.keys_passed else ".")


def key_finding(subject: Experiments, mode: Mode) -> str:
    """Say whether distance between keys follows the circle of fifths, and what that shows.

    Parameters
    ----------
    subject : Experiments
    mode : {"major", "minor"}

    Returns
    -------
    str
    """
    found = subject.keys[mode].correlation
    if np.isnan(found):
        return "These vectors cover too few of the preludes' slices to place them in every key."
    correlations = {name: shipped_experiments(name).keys[mode].correlation for name in CONTROLS}
    strength = "loosely" if found > _LOOSE_CORRELATION else "hardly"
    strength = "closely" if found >= _CLOSE_CORRELATION else strength
    text = (
        f"Distance between {mode} keys {strength} follows steps round the circle of fifths: the "
        f"rank correlation is {found:.3f}. {_each_control(list(correlations.values()), '.3f')}"
    )
    if min(correlations["shuffled-within"], correlations["overlap"]) >= _CLOSE_CORRELATION:
        text += " Near keys share notes, so passing needs neither the order of beats nor training."
    return text


def angle_finding(subject: Experiments, progression: str) -> str:
    """Say whether a progression is the same vector in every key.

    Parameters
    ----------
    subject : Experiments
    progression : {"I→V", "I→vi", "i→v"}

    Returns
    -------
    str
    """
    angles = angles_by_steps(subject.angles[progression])
    if np.isnan(angles).any():
        return f"Some keys' {progression} chords have no vector, so the angles are incomplete."
    within, overlap = (
        angles_by_steps(shipped_experiments(name).angles[progression])
        for name in ("shuffled-within", "overlap")
    )
    verdict = "so it is not" if angles.mean() > 45 else "so it nearly is"
    return (
        f"If {progression} were one direction, as man→woman is for words, its vectors in any two "
        f"keys would meet at 0°. They meet at {_degrees(angles)}, {verdict}. Pairs of keys that "
        f"are equally far apart agree to about {_spread(angles)}, the regularity that Chuan et al. "
        f"(2018) saw. They agree to {_spread(within)} after shuffling within pieces, and to "
        f"{_spread(overlap)} for note overlap."
    )


def analogy_finding(subject: Experiments) -> str:
    """Say whether transposition is a translation of the vectors or a rotation of them.

    Returns
    -------
    str
    """
    found = subject.analogies
    within, overlap = (
        shipped_experiments(name).analogies.by_rotating for name in ("shuffled-within", "overlap")
    )
    if found.by_rotating > max(0.5, found.by_adding_among_triads):
        verdict = "So transposition rotates these vectors; it does not translate them."
    else:
        verdict = "So a rotation does not clearly capture transposition here."
    text = (
        f"Of {found.questions} questions like “C is to G as D is to ?”, adding vectors solves "
        f"{found.by_adding:.0%}, or {found.by_adding_among_triads:.0%} if only triads may answer. "
        f"A rotation fitted without any triad solves {found.by_rotating:.0%}. {verdict} Rotation "
        f"solves {overlap:.0%} for note overlap, where transposing only relabels the axes, and "
        f"{within:.0%} after shuffling within pieces"
    )
    text += ", so it shows nothing about progressions." if within >= found.by_rotating else "."
    settings = subject.embedding.settings
    if settings and settings.all_keys:
        text += " Training in all 12 keys builds this symmetry into the data."
    return text


def replacement_finding(key: Key, neighbours: int, before: float, after: Sequence[float]) -> str:
    """Say how much of a piece stays in its key when its slices are replaced.

    Parameters
    ----------
    key : Key
    neighbours : int
        How many were considered for each slice.
    before : float
        The original's share of pitch classes in the key.
    after : sequence of float
        That share after replacement by each embedding, in the order of ``with_controls``.

    Returns
    -------
    str
    """
    found, *controls = after
    return (
        f"With {neighbours} neighbour{'s' * (neighbours > 1)} considered, {found:.0%} of the new "
        f"pitch classes are in {key}, against {before:.0%} in the original. "
        f"{_each_control(controls, '.0%')}"
    )


def _each_control(values: Sequence[float], style: str) -> str:
    named = [
        f"{value:{style}} ({LABELS[name].lower()})"
        for name, value in zip(CONTROLS, values, strict=True)
    ]
    return f"The controls give {_listed(named)}."


def _listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}"


def _degrees(angles: np.ndarray) -> str:
    means = angles.mean(axis=1)
    return f"{means.min():.0f}° to {means.max():.0f}°"


def _spread(angles: np.ndarray) -> str:
    return f"{angles.std(axis=1).mean():.0f}°"
