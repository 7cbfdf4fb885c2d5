"""What a part's name says about its role."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum


class Role(IntEnum):
    """A part's claim to the melody, strongest first."""

    MELODY = 0
    SOLO_VOICE = 1
    SOPRANO = 2
    LOWER_VOICE = 3
    UNKNOWN = 4
    ACCOMPANIMENT = 5


# The first pattern that matches decides. Names are in lower case, without accents or digits.
_PATTERNS = (
    (
        Role.ACCOMPANIMENT,
        r"\b(back(ing|ground|up)?|bgv?|bvs?|harmon(y|ies)|counter ?(melody|line)|sub ?melody|echo"
        r"|descant|acc?omp\w*|begleitung|chords?|pads?|drums?|percussion|timpani|continuo)\b"
        r"|伴奏|和声|副旋律",
    ),
    (
        Role.MELODY,
        r"\b(melod(y|ie|ia|i)|melo?|tune|karaoke|lead (vo\w+|sheet))\b|^lead$"
        r"|旋律|メロ|멜로디",
    ),
    (
        Role.UNKNOWN,  # instruments that are named after voices
        r"sax|recorder|flute|flote|clarinet|trombone|horn|viol|guitar|ukulele|banjo|synth|organ"
        r"|\b([oa]+hs?|cornet|solo vox|space voice)\b",
    ),
    (
        Role.SOLO_VOICE,
        r"\b(voice|vocals?|vox|voix|voce|voz|vocais|singer|singstimme|gesang|chant|canto|zang"
        r"|sang|spev|spiew|голос|вокал)\b|ボーカル|人声|主唱",
    ),
    (Role.SOPRANO, r"\b(sopran[oie]?s?|sop|cantus|superius)\b|^s( a)?$"),
    (
        Role.LOWER_VOICE,
        r"\b(mezzo|(contr)?altos?|alt|altus|(counter)?tenor[es]?|barit[oe]n[eo]?|baryton)\b|^[at]$",
    ),
)


def role_in_name(name: str) -> Role:
    """The role that a part's name states.

    "Bass" states none, since it may be a singer or a guitar.

    >>> [role_in_name(name).name for name in ("Mélodie", "Singstimme", "Alto Sax")]
    ['MELODY', 'SOLO_VOICE', 'UNKNOWN']
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
    words = " ".join(re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", plain).casefold()))
    return next((role for role, pattern in _PATTERNS if re.search(pattern, words)), Role.UNKNOWN)


def are_two_hands(names: Sequence[str]) -> bool:
    """Whether these parts are the staves or the hands of one keyboard player.

    >>> are_two_hands(["Piano, staff 1", "Piano, staff 2"]), are_two_hands(["Piano", "Piano"])
    (True, False)
    """
    hand = r"\b(staff \d|right|left|[rl]\.?h|upper|lower|rechts|links)\b.*"
    split = [re.subn(hand, "", name.casefold()) for name in names]
    instruments = {instrument for instrument, _ in split}
    return len(names) > 1 and len(instruments) == 1 and all(found for _, found in split)
