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


# The first pattern that matches decides. Each is matched against ``_plain_words``.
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
_HAND = r"\b(staff|right|left|[rl] ?h|upper|lower|rechts|links)\b.*"
_ORCHESTRAL = (
    r"viol|cello|bratsche|\b(vl?n|vla?|vl?c)\b|(contr[ae]|double |kontra)bass|fl[aou]+t|piccolo|obo"
    r"|[ck]larinet|bassoon|fagot|horn|\bcorn|tr[ou]m[bp]|tuba|timpani"
)


def role_in_name(name: str) -> Role:
    """The role that a part's name states.

    "Bass" states none, since it may be a singer or a guitar.

    >>> [role_in_name(name).name for name in ("Mélodie", "Singstimme", "Alto Sax")]
    ['MELODY', 'SOLO_VOICE', 'UNKNOWN']
    """
    words = _plain_words(name)
    return next((role for role, pattern in _PATTERNS if re.search(pattern, words)), Role.UNKNOWN)


def are_instrumental(names: Sequence[str]) -> bool:
    """Whether these parts are the two hands of a keyboard player, or all strings and winds.

    >>> are_instrumental(["Piano, staff 1", "Piano, staff 2"]), are_instrumental(["Oboe", "Piano"])
    (True, False)
    """
    plain = list(map(_plain_words, names))
    hands = [re.subn(_HAND, "", name) for name in plain]
    one_player = all(found and rest == hands[0][0] for rest, found in hands)
    return len(names) > 1 and (one_player or all(re.search(_ORCHESTRAL, name) for name in plain))


def _plain_words(name: str) -> str:
    """The name's words in lower case, without accents, digits or punctuation."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
    return " ".join(re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", plain).casefold()))
