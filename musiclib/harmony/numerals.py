"""Chords in a key: their spelling, their symbols and their Roman numerals.

Notes are places on the line of fifths, so that C is 0, G is 1, F♯ is 6 and G♭ is -6.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from musiclib.harmony.slices import slice_of
from musiclib.score.theory import Key, spell

_TRIAD_FIGURES = ("", "6", "64")
_SEVENTH_FIGURES = ("7", "65", "43", "42")


@dataclass(frozen=True)
class Quality:
    """A kind of chord.

    Attributes
    ----------
    suffix : str
        What follows the root in a chord symbol.
    fifths : tuple of int
        The root, third, fifth and any seventh, in fifths above the root.
    sign : str
        What follows the degree in a Roman numeral; or for an augmented sixth, replaces it.
    figures : tuple of str
        The figures for each of its notes in the bass.
    """

    suffix: str
    fifths: tuple[int, ...]
    sign: str = ""
    figures: tuple[str, ...] = _TRIAD_FIGURES


# An augmented sixth has the root that its chord symbol has: the lowered sixth degree.
QUALITIES = {
    "major": Quality("", (0, 4, 1)),
    "minor": Quality("m", (0, -3, 1)),
    "diminished": Quality("dim", (0, -3, -6), "o"),
    "augmented": Quality("aug", (0, 4, 8), "+"),
    "dominant seventh": Quality("7", (0, 4, 1, -2), "", _SEVENTH_FIGURES),
    "minor seventh": Quality("m7", (0, -3, 1, -2), "", _SEVENTH_FIGURES),
    "major seventh": Quality("maj7", (0, 4, 1, 5), "M", _SEVENTH_FIGURES),
    "half-diminished seventh": Quality("m7b5", (0, -3, -6, -2), "ø", _SEVENTH_FIGURES),
    "diminished seventh": Quality("dim7", (0, -3, -6, -9), "o", _SEVENTH_FIGURES),
    "cadential six-four": Quality("", (0, 4, 1), "", ("(64)",)),
    "Italian sixth": Quality("7", (0, 4, 10), "It", ("6", "64", "53")),
    "German sixth": Quality("7", (0, 4, 1, 10), "Ger", ("65", "43", "42", "7")),
    "French sixth": Quality("7b5", (0, 4, 6, 10), "Fr", ("43", "42", "7", "65")),
}
_AUGMENTED_SIXTHS = ("Italian sixth", "German sixth", "French sixth")
_LEADING_TONE_CHORDS = ("diminished", "half-diminished seventh", "diminished seventh")

# Degrees, in fifths above the tonic.
_DOMINANT, _SUPERTONIC, _LEADING_TONE, _LOWERED_SIXTH = 1, 2, 5, -4
_SCALES = {"major": range(-1, 6), "minor": range(-4, 3)}
# The degrees that a secondary chord usually points to, and whether the triad there is minor.
_TONICIZED = {
    "major": {-1: False, 1: False, 2: True, 3: True, 4: True},
    "minor": {-5: False, -4: False, -3: False, -2: False, -1: True, 1: False},
}
_DEGREES = ("I", "V", "II", "VI", "III", "VII", "IV")  # by fifths
_PRINTED_FIGURES = {"65": "⁶₅", "64": "⁶₄", "53": "⁵₃", "43": "⁴₃", "42": "⁴₂", "6": "⁶", "7": "⁷"}


@dataclass(frozen=True)
class TonalChord:
    """A chord as it is written in a key. ``chord_in_key`` makes one.

    Attributes
    ----------
    root, bass : str
        Note names, such as ``"C#"``.
    name : str
        The chord without its bass, such as ``"C#7"``.
    symbol : str
        As on a lead sheet, such as ``"C#7/E#"``.
    numeral : str
        Such as ``"V65"``, ``"viio7/V"``, ``"bII6"``, ``"Ger65"`` or ``"V(64)"``.
    plain_numeral : str
        The numeral without its inversion: ``"V7"`` for ``"V65"``.
    quality : str
        One of ``QUALITIES``.
    root_pitch_class : int
    slice : int
        Its pitch classes.
    """

    root: str
    bass: str
    name: str
    symbol: str
    numeral: str
    plain_numeral: str
    quality: str
    root_pitch_class: int
    slice: int


def spelled_root(root: int, quality: str, key: Key) -> int:
    """Spell a chord's root for a key.

    Major chords are borrowed from the flat side (♭VI), and diminished ones lead up from the sharp
    side (the seventh degree of ii), so each kind has its own twelve spellings.

    Parameters
    ----------
    root : int
        A pitch class.
    quality : str
    key : Key

    Returns
    -------
    int
        Fifths above C.

    Examples
    --------
    >>> spell(spelled_root(8, "major", Key())), spell(spelled_root(8, "diminished", Key()))
    ('Ab', 'G#')
    """
    flattest = -5
    if quality in _LEADING_TONE_CHORDS:
        flattest = -1
    elif quality in _AUGMENTED_SIXTHS:
        flattest = -8
    elif quality in ("minor", "minor seventh"):
        flattest = -4
    flattest += key.tonic_fifths - (key.mode == "minor")
    return (7 * root - flattest) % 12 + flattest


@lru_cache(maxsize=1 << 14)
def chord_in_key(
    root: int,
    quality: str,
    key: Key,
    *,
    inversion: int = 0,
    following: tuple[int, str] | None = None,
) -> TonalChord:
    """Spell a chord for a key, and give it its Roman numeral.

    Parameters
    ----------
    root : int
        A pitch class.
    quality : str
        One of ``QUALITIES``.
    key : Key
    inversion : int
        0 with the root in the bass, 1 with the third, and so on.
    following : (int, str), optional
        The root and quality of the next chord on another root. It decides doubtful secondary
        chords: in C minor, a C major triad is V/iv before F minor, and otherwise I.

    Returns
    -------
    TonalChord

    Examples
    --------
    >>> chord = chord_in_key(8, "dominant seventh", Key.parse("F# minor"), inversion=1)
    >>> chord.symbol, chord.numeral
    ('G#7/B#', 'V65/V')
    """
    kind = QUALITIES[quality]
    fifths = spelled_root(root, quality, key)
    degree = fifths - key.tonic_fifths
    name, bass = spell(fifths) + kind.suffix, spell(fifths + kind.fifths[inversion])
    symbol = f"{name}/{bass}" if inversion else name

    own, target = _function(degree, quality, key, following)
    is_minor = _TONICIZED[key.mode].get(target, key.mode == "minor" and not target)
    if following and target and (following[0] - key.tonic) % 12 == 7 * target % 12:
        is_minor = _has_minor_third(following[1])
    if quality == "cadential six-four":
        symbol = f"{spell(fifths - 1)}{'m' * is_minor}/{bass}"
    applied_to = f"/{_degree_name(target, is_minor, key)}" if target else ""
    numeral, plain = (own + kind.sign + kind.figures[each] + applied_to for each in (inversion, 0))
    notes = slice_of(7 * (fifths + each) for each in kind.fifths)
    return TonalChord(spell(fifths), bass, name, symbol, numeral, plain, quality, root % 12, notes)


def _has_minor_third(quality: str) -> bool:
    return QUALITIES[quality].fifths[1] < 0


def _function(
    degree: int, quality: str, key: Key, following: tuple[int, str] | None
) -> tuple[str, int]:
    """A chord's numeral without figures, and the degree that it is applied to; 0 for the key."""
    if quality in _AUGMENTED_SIXTHS:
        return "", degree - _LOWERED_SIXTH
    if quality == "cadential six-four":
        return "V", degree - _DOMINANT
    leads = quality in _LEADING_TONE_CHORDS
    target = degree - (_LEADING_TONE if leads else _DOMINANT)
    resolves = following is not None and (following[0] - key.tonic) % 12 == 7 * target % 12
    is_usual = target in _TONICIZED[key.mode]
    is_diatonic = all(degree + each in _SCALES[key.mode] for each in QUALITIES[quality].fifths)
    if quality in ("dominant seventh", "diminished seventh"):
        is_applied = resolves or is_usual
    elif quality in ("major", "augmented") or leads:
        # A major tonic or subdominant in minor is a change of mode, unless it acts as a dominant.
        is_applied = not is_diatonic and (resolves or (is_usual and degree >= _SUPERTONIC))
    else:
        is_applied = False
    if is_applied:
        return "vii" if leads else "V", target
    return _degree_name(degree, _has_minor_third(quality), key), 0


def _degree_name(degree: int, is_minor: bool, key: Key) -> str:
    """In a minor key, VI and VII stand on the natural degrees, and vi and vii on the raised."""
    name = _DEGREES[degree % 7]
    sharps = (degree - _SCALES[key.mode].start) // 7
    sharps -= key.mode == "minor" and is_minor and name in ("VI", "VII")
    return "#" * sharps + "b" * -sharps + (name.lower() if is_minor else name)


def printed(text: str) -> str:
    """Set a Roman numeral, a chord symbol or a key in a musician's signs.

    Returns
    -------
    str

    Examples
    --------
    >>> printed("viio65/bVI"), printed("Bbm7b5"), printed("F# minor")
    ('vii°⁶₅/♭VI', 'B♭m7♭5', 'F♯ minor')
    """
    if not re.match(r"\(?[A-G](?!er|r)", text):
        text = re.sub(r"\d+", lambda found: _PRINTED_FIGURES[found[0]], text).replace("o", "°")
    return text.replace("#", "♯").replace("b", "♭")
