"""Small sets of distinct styles, most of them read from the corpus that comes with music21."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from string import capwords

from musiclib.corpus import famous
from musiclib.errors import MusiclibError
from musiclib.files import installed_folder
from musiclib.score.io.cache import entry_for, load, store
from musiclib.score.io.read import parse_scores, read_score
from musiclib.score.model import Score

SET_SIZE = 120

# One of each texture, short enough to take in at a glance.
BUILTIN_PIECES = {
    "Bach: Chorale, BWV 66.6": "bach/bwv66.6.mxl",
    "Bach: Prelude in C major": "bach/bwv846.mxl",
    "Chopin: Mazurka, Op. 6 No. 2": "chopin/mazurka06-2.krn",
    "Foster: Jeanie with the Light Brown Hair": "leadSheet/fosterBrownHair.mxl",
    "Handel: Lascia ch'io pianga": "handel/rinaldo/Lascia_chio_pianga.mxl",
    "Joplin: Maple Leaf Rag": "joplin/maple_leaf_rag.mxl",
    "Mozart: Sonata K. 545, opening": "mozart/k545/movement1_exposition.mxl",
    "Clara Schumann: Polonaise, Op. 1 No. 1": "schumann_clara/polonaise_op1n1.mxl",
    "Robert Schumann: Aus meinen Tränen sprießen": "schumann_robert/dichterliebe_no2.xml",
}


def corpus_folder() -> Path:
    """Where music21 keeps its corpus."""
    return installed_folder("music21") / "corpus"


def _chorales() -> Iterator[Score]:
    for file in sorted(corpus_folder().glob("bach/bwv[234][0-9][0-9].mxl")):
        score = read_score(file)
        if len(score.part_names) == 4:
            yield replace(score, title=f"Chorale BWV {file.stem.removeprefix('bwv')}")


def _tunes(files: str, mentioning: bytes = b"") -> Iterator[Score]:
    """The ABC tunes whose text matches a pattern."""
    for file in sorted(corpus_folder().glob(files)):
        for tune in re.split(rb"(?m)^(?=X:)", file.read_bytes())[1:]:
            if re.search(mentioning, tune):
                score = parse_scores(tune, file.name)[0]
                title = re.sub(r" -+ reel$", "", score.title, flags=re.I)
                yield replace(score, title=capwords(title) if title.isupper() else title)


def _each_tune_once(scores: Iterator[Score]) -> Iterator[Score]:
    """Leave out other settings of a tune, so that a held-out piece has really not been seen."""
    seen: set[object] = set()
    for score in scores:
        top = score.pitch[score.part == 0]
        marks = {score.title, tuple(top[:8] - top[0])}
        if not marks & seen:
            yield score
        seen |= marks


_SETS: dict[str, Callable[[], Iterator[Score]]] = {
    "chorales": _chorales,
    "jigs": partial(_tunes, "oneills1850/0[789]*.abc", rb"M: ?6/8"),
    "reels": partial(_tunes, "ryansMammoth/*Reel.abc"),
    "nursery": partial(_tunes, "essenFolksong/kinder0.abc"),
    "chinese": partial(_tunes, "essenFolksong/han1.abc"),
    "famous": famous.famous_tunes,
}
BUILTIN_SETS = {
    "chorales": "Bach chorales",
    "jigs": "Irish jigs",
    "reels": "Fiddle reels",
    "nursery": "German children's songs",
    "chinese": "Chinese folk songs",
    "famous": "Famous tunes",
}
DEFAULT_SET = "chorales"
FAMOUS_SET = "famous"
STYLE_SETS = tuple(name for name in BUILTIN_SETS if name != FAMOUS_SET)  # each of ``SET_SIZE``


@cache
def builtin_set(name: str = DEFAULT_SET) -> tuple[Score, ...]:
    """Read one of the built-in sets.

    Parameters
    ----------
    name : str
        One of ``BUILTIN_SETS``.

    Returns
    -------
    tuple of Score
        Up to ``SET_SIZE`` pieces, no two of which set the same tune.

    Examples
    --------
    >>> str(builtin_set("jigs")[0].meter)
    '6/8'
    """
    if name not in _SETS:
        raise MusiclibError(f"The built-in sets are {', '.join(BUILTIN_SETS)}.")
    music21_version = installed_folder("music21") / "_version.py"
    entry = entry_for(name, Path(__file__), Path(famous.__file__), music21_version)
    if not (scores := load(entry)):
        scores = list(islice(_each_tune_once(_SETS[name]()), SET_SIZE))
        store(entry, scores)
    return tuple(scores)


@cache
def builtin_piece(title: str) -> Score:
    """One of ``BUILTIN_PIECES``."""
    return replace(read_score(corpus_folder() / BUILTIN_PIECES[title]), title=title)
