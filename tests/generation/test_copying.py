import numpy as np

from musiclib.generation.copying import Run, RunIndex, copied_share, separate_runs


def test_longer_runs_take_their_notes_first():
    runs = [Run(0, 6, 0), Run(4, 16, 1), Run(15, 18, 2)]
    assert separate_runs(runs, shortest=3) == [Run(0, 4, 0), Run(4, 16, 1)]
    assert copied_share(runs, 24) == 0.5


def test_chance_is_what_pieces_share_with_each_other_and_not_with_themselves():
    random = np.random.default_rng(0)
    shared, own = random.integers(40, 90, 9), random.integers(40, 90, (4, 20))
    alone = [(piece, np.tile(notes, 2)) for piece, notes in enumerate(own)]
    quoting = [(piece, np.append(notes, shared + piece)) for piece, notes in alone]
    assert (RunIndex(alone).chance_notes, RunIndex(quoting).chance_notes) == (5, 9)
