"""Learn the weights with which the viewpoint model composes: ``python -m training.markov_mixers``.

The weights say how far to trust each memory, and hold no melodies. They are learned at many
orders and sizes of training set, from collections that are in no built-in set. ``musiclib
evaluate`` does not use them.
"""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from musiclib.files import replace_file
from musiclib.markov.line import Line
from musiclib.markov.melodies import training_line
from musiclib.markov.mixer import MIXERS_FILE, Mixer, pack_mixers
from musiclib.markov.panel import PITCH_PANEL, RHYTHM_PANEL, Evidence, Opinions, Panel
from musiclib.score.melody import melody
from musiclib.score.model import Ints
from training.folk_songs import folk_songs

COLLECTIONS = (
    "essenFolksong/altdeu10.abc",
    "essenFolksong/ballad40.abc",
    "essenFolksong/han2.abc",
    "essenFolksong/lot.abc",
    "essenFolksong/lux.abc",
    "essenFolksong/zuccal0.abc",
    "oneills1850/0[1-4]*.abc",
    "airdsAirs/book1.abc",
)
ORDERS = (0, 1, 2, 3, 4, 6, 8, 12)
SIZES = (2, 20, 120)
HELD_OUT = 6


def lessons(panel: Panel, collections: list[list[Line]]) -> Iterator[tuple[Opinions, Ints]]:
    """Opinions on a few held-out songs, for each collection, order and size."""
    random = np.random.default_rng(0)
    for lines in collections:
        pieces = [panel.evidence(each) for each in lines]
        for order, size in product(ORDERS, SIZES):
            drawn = [pieces[at] for at in random.permutation(len(pieces))[: HELD_OUT + size]]
            alphabet = np.unique(Evidence.join(drawn).outcome)
            table = panel.count(Evidence.join(drawn[HELD_OUT:]), order)
            tests = [(each, each.blocks()[0]) for each in drawn[:HELD_OUT]]
            opinions = [panel.consult(table, each, notes, order, alphabet) for each, notes in tests]
            came = np.concatenate([each.outcome[notes] for each, notes in tests])
            yield Opinions.join(opinions), alphabet.searchsorted(came)


def main() -> None:
    collections = [
        [training_line(melody(each)) for each in islice(folk_songs(files), 200)]
        for files in COLLECTIONS
    ]
    panels = {"pitch": PITCH_PANEL, "rhythm": RHYTHM_PANEL}
    mixers = {
        name: Mixer.learn(list(lessons(panel, collections))) for name, panel in panels.items()
    }
    replace_file(MIXERS_FILE, pack_mixers(mixers))


if __name__ == "__main__":
    main()
