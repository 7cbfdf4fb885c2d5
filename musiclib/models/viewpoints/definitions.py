"""The viewpoints (Conklin and Witten 1995; Pearce 2005): representations of the same notes.

The list was chosen on Essen folk songs other than those that the benchmarks report on.
"""

from dataclasses import dataclass

from musiclib.models.registry import MAX_ORDER

# The features that hold earlier notes. The note before counts as one, and a landmark as two.
_REACH = dict.fromkeys(["last pitch", "last degree", "last note in C"], 1) | dict.fromkeys(
    [
        *("second last pitch", "first pitch", "phrase pitch", "beat pitch", "accidental"),
        *("highest", "lowest", "average", "home", "footroom", "height"),
        *("downbeat degree", "cadence degree", "bar ago", "two bars ago", "four bars ago"),
    ],
    2,
)


@dataclass(frozen=True)
class Viewpoint:
    """One variable-order model, in terms of the named features in ``features.py``.

    It predicts the distance from ``origin``, in any octave if ``pitch_class``. Its context holds
    the ``given`` features at every order. Each order adds one more note's ``history`` features.
    """

    name: str
    origin: str
    history: tuple[str, ...]
    given: tuple[str, ...] = ()
    deepest: int = MAX_ORDER
    pitch_class: bool = False

    @property
    def reach(self) -> int:
        """How much of the model's order its origin and given features use up."""
        return max(_REACH.get(feature, 0) for feature in (self.origin, *self.given))


def _from(origin: str, name: str, history: str, given: str = "", deepest: int = 1) -> Viewpoint:
    def names(text: str) -> tuple[str, ...]:
        return tuple(text.split(", ")) if text else ()

    pitch_class = origin in ("tonic", "signature")
    return Viewpoint(name, origin, names(history), names(given), deepest, pitch_class)


PITCH_VIEWPOINTS = (
    _from("nothing", "pitch", "last pitch", deepest=MAX_ORDER),
    _from("nothing", "pitch and position", "last pitch, position", deepest=8),
    _from("nothing", "pitch after this rhythm", "length, position", deepest=8),
    _from("last pitch", "interval", "last interval", deepest=MAX_ORDER),
    _from("last pitch", "interval and duration", "last interval, gap", deepest=6),
    _from("last pitch", "interval and rhythm", "length, gap", "last note in C", 3),
    _from("last pitch", "interval and beat", "last step", "length, strength", 4),
    _from("last pitch", "interval and degree", "last interval", "last degree, length, gap"),
    _from("last pitch", "contour and rhythm", "last contour, length change", deepest=5),
    _from("last pitch", "interval between phrases", "last degree", "opens", 2),
    _from("last pitch", "interval and time in the phrase", "last contour", "phrase time"),
    _from("last pitch", "interval and place in the phrase", "last step", "phrase note", 2),
    _from("last pitch", "interval near the bottom", "last contour", "footroom"),
    _from("last pitch", "interval and height", "last contour", "height"),
    _from("tonic", "degree", "last degree", "mode", MAX_ORDER),
    _from("tonic", "degree and duration", "last degree, length", deepest=MAX_ORDER),
    _from("tonic", "degree and position", "last degree", "mode, position", 3),
    _from("tonic", "degree and rhythm", "last contour", "last degree, position, length"),
    _from("tonic", "degree and bar number", "last degree", "bar, long"),
    _from("tonic", "degree and last downbeat", "last degree", "downbeat degree, strength", 2),
    _from("tonic", "degree and last cadence", "last degree", "cadence degree, long"),
    _from("signature", "degree and last accidental", "last note in C", "accidental"),
    _from("home", "degree and octave", "last from home", "mode", 4),
    _from("first pitch", "from the first note", "last pitch", deepest=0),
    _from("phrase pitch", "from the phrase’s first note", "phrase interval", "long"),
    _from("beat pitch", "from the last beat", "beat degree, beat interval", "strength", 3),
    _from("second last pitch", "from two notes back", "last step", "strength, long", 2),
    _from("highest", "from the highest note", "headroom"),
    _from("lowest", "from the lowest note", "footroom"),
    _from("average", "from the middle of the range", "last contour", "opens"),
    _from("bar ago", "from a bar ago", "last from bar ago", deepest=2),
    _from("two bars ago", "from two bars ago", "last from two bars ago", deepest=3),
    _from("four bars ago", "from four bars ago", "last from four bars ago", deepest=3),
)

RHYTHM_VIEWPOINTS = (
    _from("nothing", "duration and position", "last length", "position", MAX_ORDER),
    _from("nothing", "duration and beat", "last length", "place in the beat", 4),
    _from("nothing", "duration and degree", "last length, last degree", deepest=MAX_ORDER),
    _from("nothing", "duration and phrase", "last length", "position, bar of four"),
    _from("nothing", "duration a bar ago", "last length", "bar ago"),
    _from("nothing", "duration two bars ago", "last length", "two bars ago"),
    _from("nothing", "duration four bars ago", "last length", "four bars ago"),
)
