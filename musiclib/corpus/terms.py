"""Turning titles and queries into search terms that forgive differences of spelling."""

import re
import unicodedata
from functools import lru_cache

# Letters whose stroke or ligature Unicode does not treat as an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "æ": "ae", "œ": "oe", "đ": "d"})
_ACCIDENTALS = str.maketrans({"♭": " flat", "♯": " sharp", "#": " sharp"})

# Each group is one word in several languages, transliterations or irregular plurals.
_SYNONYMS = (
    "song lied lieder gesang gesange chanson",
    "waltz valse walzer",
    "lullaby berceuse wiegenlied",
    "etude study",
    "fantasy fantasia fantasie fantaisie",
    "minuet menuet menuett",
    "serenade standchen",
    "quartet quartett quatuor streichquartett",
    "sonata sonate sonaten",
    "prelude praludium",
    "fugue fuge fuga",
    "scherzo scherzi",
    "concerto concerti",
    "duet duett duo",
    "ballade ballad",
    "arabesque arabeske",
    "barcarolle barcarole",
    "mazurka mazurek",
    "tarantella tarentelle",
    "rhapsody rhapsodie",
    "voice vocal",
    "op opus",
    "no nr number",
    "k kv",
    "movement mvt",
    "rachmaninoff rachmaninov rakhmaninov rachmaninow",
    "tchaikovsky tchaikowsky tschaikowsky tschaikowski chaikovsky",
    "scriabin skryabin skrjabin scriabine",
    "prokofiev prokofieff prokofjew",
    "glazunov glasunow",
)
_MAIN_FORM = {word: group.split()[0] for group in _SYNONYMS for word in group.split()}


def words(text: str) -> list[str]:
    """The words and numbers in a text, in lower case and without accents.

    The names of the files in a library are made from these, so they must never change.
    """
    plain = text.casefold()
    if not plain.isascii():
        decomposed = unicodedata.normalize("NFKD", plain).translate(_PLAIN_LETTERS)
        plain = "".join(each for each in decomposed if not unicodedata.combining(each))
    return re.findall(r"[^\W\d_]+|\d+", plain)


def terms(text: str) -> list[str]:
    """The words to search by: ♭ and ♯ spelled out, without possessives or leading zeros.

    >>> terms("Chopin's Étude in G♭, Op. 10 No. 05")
    ['chopin', 'etude', 'in', 'g', 'flat', 'op', '10', 'no', '5']
    """
    spelled = re.sub(r"(?<=\w)['’]s\b", "", text)
    spelled = re.sub(r"(?<=\b[A-Ga-g])[♭♯#]", lambda sign: sign[0].translate(_ACCIDENTALS), spelled)
    return [word.lstrip("0") or "0" for word in words(spelled)]


def folded(term: str) -> str:
    """One form for an umlaut written ä, ae or a, and for the older German th.

    >>> [folded(term) for term in ("kraehe", "krahe", "thraenen")]
    ['krahe', 'krahe', 'tranen']
    """
    return re.sub(r"(?<=[ao])e|(?<=[^q]u)e(?=.)|(?<=^u)e|(?<=t)h(?=[^e]|$)", "", term)


@lru_cache(maxsize=1 << 14)
def stem(term: str) -> str:
    """One form for a word's singular, plural, spellings and synonyms.

    >>> [stem(term) for term in ("mazurkas", "valses", "waltzes", "lullabies", "fugues")]
    ['mazurka', 'waltz', 'waltz', 'lullaby', 'fugue']
    """
    if len(term) > 3 and term not in _MAIN_FORM:
        term = re.sub(r"(?<=...)ies?$", "y", term)
        term = folded(re.sub(r"(?<=ch|sh|ss|tz)es$|(?<!s)s$", "", term))
    return _MAIN_FORM.get(term, term)
