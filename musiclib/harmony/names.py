"""Slices as a musician names them: ``Am``, ``G7``, ``C+D`` for C major with a D added."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from musiclib.errors import MusiclibError
from musiclib.harmony.numerals import QUALITIES, Quality, spelled_root
from musiclib.harmony.slices import SILENCE, SIZES, SLICE_COUNT, pitch_classes, slice_of, transposed
from musiclib.score.model import Ints
from musiclib.score.theory import LETTER_SEMITONES, Key, Mode, spell

MODES: tuple[Mode, ...] = ("major", "minor")
FIFTHS = np.arange(12) * 7 % 12  # pitch classes round the circle of fifths, from C

# The kinds of chord that a slice can be. Where two fit a slice, the earlier names it.
_NAMED = (
    *("dominant seventh", "minor seventh", "major seventh", "half-diminished seventh"),
    *("diminished seventh", "major", "minor", "diminished", "augmented"),
)
_CHORD_TYPES = {name: QUALITIES[name] for name in _NAMED}
_CHORD_TYPES["suspended"] = Quality("sus4", (0, -1, 1))
_ON_C = {name: slice_of(7 * np.array(kind.fifths)) for name, kind in _CHORD_TYPES.items()}
_MIDDLE_FIFTHS = 2  # D, the middle of the white keys
_MOST_ADDED_NOTES = 2
_NOTE = r"[A-G](?:#{1,3}|b{1,3})?"


@dataclass(frozen=True)
class Chord:
    """A slice's name, its quality ("other" if not exact), and its notes in fifths above C."""

    name: str
    quality: str
    fifths: tuple[int, ...]

    @property
    def root(self) -> int:
        """The pitch class of the first note."""
        return self.fifths[0] * 7 % 12

    @property
    def notes(self) -> str:
        """The notes by name: ``E G# B``."""
        return " ".join(map(spell, self.fifths))


def check_mode(mode: str) -> None:
    """Refuse any mode but major and minor."""
    if mode not in MODES:
        raise MusiclibError(f"“{mode}” is not a mode that is tested; choose major or minor.")


def triad(root: ArrayLike, mode: Mode) -> Ints:
    """Build the major or minor triad on each root.

    Parameters
    ----------
    root : int or array of int
        Pitch classes.
    mode : {"major", "minor"}

    Returns
    -------
    ndarray of int
        Slices, in the shape of ``root``.

    Examples
    --------
    >>> chord_name(triad(9, "minor"))
    'Am'
    """
    return transposed(_ON_C[mode], root)


TRIADS = np.concatenate([triad(FIFTHS, mode) for mode in MODES])


@cache
def exact_chords() -> dict[int, Chord]:
    """List every slice that is exactly a triad, a seventh or a suspended fourth."""
    chords: dict[int, Chord] = {}
    for quality, kind in _CHORD_TYPES.items():
        spellings = np.add.outer(np.arange(-7, 13), kind.fifths)
        plainest_first = np.argsort(abs(spellings.mean(axis=1) - _MIDDLE_FIFTHS), kind="stable")
        for fifths in spellings[plainest_first]:
            named = Chord(spell(fifths[0]) + kind.suffix, quality, tuple(fifths.tolist()))
            chords.setdefault(slice_of(7 * fifths), named)
    return chords


@cache  # bounded: there are 4,096 slices and 30 keys
def chord(slice_: int, key: Key | None = None) -> Chord:
    """Identify the chord in a slice.

    Parameters
    ----------
    slice_ : int
    key : Key, optional
        The key to spell it for. Without one, it has the fewest sharps and flats.

    Returns
    -------
    Chord
        The chord that the slice is, or holds with one or two notes added, or else just its notes.

    Examples
    --------
    >>> chord(145).notes
    'C E G'
    """
    if slice_ == SILENCE:
        return Chord("rest", "other", ())
    if slice_ in exact_chords():
        return _in_key(exact_chords()[slice_], key)
    for inner, known in exact_chords().items():
        if slice_ & inner == inner and SIZES[slice_ ^ inner] <= _MOST_ADDED_NOTES:
            known = _in_key(known, key)
            added = _spelled(slice_ ^ inner, around=round(np.mean(known.fifths)))
            return Chord("+".join([known.name, *map(spell, added)]), "other", known.fifths + added)
    middle = _MIDDLE_FIFTHS + (key.sharps if key else 0)
    centres = sorted(range(middle - 2, middle + 4), key=lambda centre: abs(centre - middle))
    fifths = min((_spelled(slice_, around=centre) for centre in centres), key=np.ptp)
    return Chord(f"({' '.join(map(spell, fifths))})", "other", fifths)


def _in_key(named: Chord, key: Key | None) -> Chord:
    """An exact chord, spelled for a key. A symmetrical one takes the root nearest to its use."""
    if key is None:
        return named
    kind = _CHORD_TYPES[named.quality]
    notes = slice_of(7 * np.array(named.fifths))
    roots = np.flatnonzero(transposed(_ON_C[named.quality], np.arange(12)) == notes).tolist()
    usual = key.tonic_fifths + (6 if named.quality == "diminished seventh" else 0)
    spellings = (spelled_root(each, named.quality, key) for each in roots)
    root = min(spellings, key=lambda each: abs(each - usual))
    fifths = tuple(root + each for each in kind.fifths)
    return Chord(spell(root) + kind.suffix, named.quality, fifths)


def _spelled(slice_: int, *, around: int) -> tuple[int, ...]:
    """Each note's nearest place to ``around`` on the line of fifths, from Fb to B#."""
    lowest = min(max(around - 6, -8), 1)
    return tuple((7 * each - lowest) % 12 + lowest for each in pitch_classes(slice_))


def chord_name(slice_: int | str, key: Key | str | None = None) -> str:
    """Name a slice.

    Parameters
    ----------
    slice_ : int or str
        A slice, or any text that ``parse_chord`` reads.
    key : Key or str, optional
        The key to spell it for.

    Returns
    -------
    str
        A slice that holds no chord is named by its notes in brackets, and silence is ``rest``.

    Examples
    --------
    >>> chord_name(145), chord_name("G B D F"), chord_name("C G")
    ('C', 'G7', '(C G)')
    >>> chord_name("Ab", "C# minor")
    'G#'
    """
    return chord(parse_chord(slice_), Key.parse(key) if key else None).name


def implied_key(slice_: int) -> Key | None:
    """Find the key in which a chord is most at home, for spelling the chords around it.

    Returns
    -------
    Key or None
        A triad's own key, or the key to which a dominant or diminished chord leads. None for a
        slice that is not exactly a chord.

    Examples
    --------
    >>> print(implied_key(parse_chord("G#m")), implied_key(parse_chord("F#7")))
    G# minor B major
    """
    if not (named := exact_chords().get(slice_)):
        return None
    above_tonic = 5 if "diminished" in named.quality else int(named.quality == "dominant seventh")
    tonic = named.fifths[0] - above_tonic
    if named.quality.startswith("minor"):
        return Key.on(7 * tonic, "minor", near_sharps=tonic - 3)
    return Key.on(7 * tonic, "major", near_sharps=tonic)


def parse_chord(text: str | int) -> int:
    """Read a chord as a slice.

    Parameters
    ----------
    text : str or int
        A name (``F#m``, ``G7``, ``C+D``), notes (``C E G``), a word (``0.4.7``), or a slice.

    Returns
    -------
    int

    Examples
    --------
    >>> parse_chord("C"), parse_chord("0.4.7")
    (145, 145)
    """
    if not isinstance(text, str):
        if not 0 <= text < SLICE_COUNT:
            raise MusiclibError(f"{text} is not a slice; slices run from 0 to {SLICE_COUNT - 1}.")
        return int(text)
    written, text = text.strip(), text.strip().replace("♯", "#").replace("♭", "b")
    if re.fullmatch(r"(1[01]|\d)(\.(1[01]|\d))*", text):
        return slice_of(map(int, text.split(".")))
    if re.fullmatch(rf"\({_NOTE}( {_NOTE})*\)|{_NOTE}( +{_NOTE})+", text):
        return slice_of(_pitch_class(note) for note in text.strip("()").split())
    for quality, kind in _CHORD_TYPES.items():
        if match := re.fullmatch(rf"({_NOTE}){kind.suffix}((?:\+{_NOTE})*)", text):
            root, *added = (_pitch_class(note) for note in (match[1] + match[2]).split("+"))
            return int(transposed(_ON_C[quality], root)) | slice_of(added)
    raise MusiclibError(f"“{written}” is not a chord; write one like F#m, G7, C E G or 0.4.7.")


def _pitch_class(note: str) -> int:
    return (LETTER_SEMITONES[note[0]] + note.count("#") - note.count("b")) % 12
