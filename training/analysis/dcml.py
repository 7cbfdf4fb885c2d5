"""Reading labels in the DCML harmony annotation standard, such as ``f.V65(4)/iv``."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from musiclib.harmony.numerals import QUALITIES
from musiclib.score.theory import Key

UNKNOWN = -1

_DEGREE = r"[b#]*(?:VII|VI|V|IV|III|II|I|vii|vi|v|iv|iii|ii|i)"
_DEGREES = rf"{_DEGREE}(?:/{_DEGREE})*"
_LABEL = re.compile(
    rf"\.?(?:(?P<home>[A-Ga-g][b#]?)\.)?(?:(?P<local>{_DEGREES})\.)?(?:{_DEGREES}\[)?"
    rf"(?P<chord>(?P<degree>{_DEGREE}|It|Ger|Fr|@none)(?P<sign>\+M|[%o+M])?"
    rf"(?P<figure>65|64|43|42|7|6|2)?(?:\((?P<changes>[^)]*)\))?(?:/(?P<of>{_DEGREES}))?)?"
)
_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")
_SCALES = {False: (0, 2, 4, 5, 7, 9, 11), True: (0, 2, 3, 5, 7, 8, 10)}  # by whether it is minor
_INVERSIONS = {"": 0, "6": 1, "64": 2, "7": 0, "65": 1, "43": 2, "42": 3, "2": 3}
_AUGMENTED_SIXTHS = {"It": "Italian sixth", "Ger": "German sixth", "Fr": "French sixth"}
_SEVENTHS = {"o": "diminished seventh", "%": "half-diminished seventh", "M": "major seventh"}


class Label(NamedTuple):
    """A key (0 to 11 major, 12 to 23 minor), root, index into ``QUALITIES`` and bass."""

    key: int = UNKNOWN
    root: int = UNKNOWN
    quality: int = UNKNOWN
    bass: int = UNKNOWN


def chord_label(key: int, root: int, quality: str, inversion: int) -> Label:
    """The label of a chord with the given one of its notes in the bass."""
    fifths = QUALITIES[quality].fifths
    bass = root + 7 * fifths[inversion % len(fifths)]
    return Label(key, root % 12, list(QUALITIES).index(quality), bass % 12)


def parse_labels(texts: Iterable[str]) -> Iterator[Label]:
    """One label for each text, in written order, since a key holds until the next is named.

    Of two readings, the first is taken. A text that only marks a phrase repeats the label before.
    """
    home = local = None
    label = Label()
    for text in texts:
        match = _LABEL.match(text.strip())
        assert match  # every part is optional
        if match["home"]:
            home = local = Key.parse(match["home"]).tonic, match["home"][0].islower()
        if home and match["local"]:
            local = _key_on(match["local"], home)
        if local and match["chord"]:
            label = _label(match, local)
        yield label


def _key_on(degrees: str, key: tuple[int, bool]) -> tuple[int, bool]:
    """The tonic, and whether it is minor, of a degree such as ``iv/V`` in another key."""
    for degree in reversed(degrees.split("/")):
        numeral = degree.lstrip("b#")
        semitones = _SCALES[key[1]][_NUMERALS.index(numeral.upper())]
        key = (key[0] + semitones + degree.count("#") - degree.count("b")) % 12, numeral.islower()
    return key


def _label(match: re.Match[str], local: tuple[int, bool]) -> Label:
    key = local[0] + 12 * local[1]
    degree, sign, figure = match["degree"], match["sign"] or "", match["figure"] or ""
    within = _key_on(match["of"], local) if match["of"] else local
    if degree == "@none":
        return Label(key)
    if quality := _AUGMENTED_SIXTHS.get(degree):
        figures = QUALITIES[quality].figures
        inversion = figures.index(figure) if figure in figures else 0
        return chord_label(key, within[0] + 8, quality, inversion)
    root, is_minor = _key_on(degree, within)
    if sign.startswith("+"):
        quality = "augmented"
    elif figure in ("7", "65", "43", "42", "2"):
        plain = "minor seventh" if is_minor else "dominant seventh"
        quality = "minor" if is_minor and sign == "M" else _SEVENTHS.get(sign, plain)
    elif degree == "V" and not figure and re.fullmatch(r"[b#]?6[b#]?4", match["changes"] or ""):
        quality = "cadential six-four"
    else:
        quality = "diminished" if sign in ("o", "%") else "minor" if is_minor else "major"
    return chord_label(key, root, quality, _INVERSIONS[figure])
