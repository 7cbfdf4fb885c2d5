from musiclib.generation.copying import Run, copied_share, separate_runs


def test_longer_runs_take_their_notes_first():
    runs = [Run(0, 6, 0), Run(4, 16, 1), Run(15, 18, 2)]
    assert separate_runs(runs, shortest=3) == [Run(0, 4, 0), Run(4, 16, 1)]
    assert copied_share(runs, 24) == 0.5
