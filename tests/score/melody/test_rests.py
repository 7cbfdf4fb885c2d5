from dataclasses import replace
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from musiclib import Meter, Score
from musiclib.score.melody import without_long_rests
from musiclib.score.timeline import BarRun, KeySignature, Tempo


@st.composite
def interrupted_lines(draw):
    """Lines with long rests, pickups, cut-off bars and changes of meter and tempo."""
    notes, time = [], 0
    step = st.tuples(st.sampled_from([0, 0, 1, 5, 13, 22.5]), st.sampled_from([1 / 3, 1, 2.5, 9]))
    for rest, length in draw(st.lists(step, min_size=1, max_size=8)):
        notes.append((time + rest, length, 60 + len(notes)))
        time += rest + length
    meters = st.sampled_from([Meter(4, 4), Meter(3, 4), Meter(5, 8)])
    changes = st.sets(st.integers(3, 70), max_size=4).map(sorted)
    downbeats = [draw(st.sampled_from([0, -2])), *draw(changes)]
    return replace(
        Score.from_notes(notes),
        bar_runs=tuple(BarRun(start, draw(meters)) for start in downbeats),
        tempos=tuple(Tempo(start, 60 + start) for start in [0, *draw(changes)]),
    )


def as_heard(line):
    """Each note's pitch, place in its bar, meter and length in seconds."""
    bars = line.bar_starts_quarters()
    return [
        (
            pitch,
            round(onset - bars[bars < onset + 1e-6][-1], 4),
            [run.meter for run in line.bar_runs if run.downbeat_quarters < onset + 1e-6][-1],
            round(np.diff(line.seconds([onset, onset + length]))[0], 4),
        )
        for onset, length, pitch in line.notes()
    ]


@given(interrupted_lines())
def test_notes_keep_their_place_in_the_bar_their_meter_and_their_tempo(line):
    assert as_heard(without_long_rests(line)) == as_heard(line)


@given(interrupted_lines())
def test_neither_the_first_bar_nor_two_bars_running_are_left_silent(line):
    closed = without_long_rests(line)
    edges = [*closed.bar_starts_quarters(), np.inf]
    bars = "".join(
        "x" if np.any((closed.onset_quarters < end - 1e-6) & (closed.end_quarters > start)) else "-"
        for start, end in pairwise(edges)
    )
    assert "--" not in f"-{bars}"
    assert closed.tempos[0].start_quarters == 0


def test_a_single_bar_of_rest_belongs_to_the_tune():
    line = Score.from_notes([(0, 4, 60), (8, 4, 62)])
    assert without_long_rests(line).notes() == line.notes()


def test_an_empty_score_stays_empty():
    assert len(without_long_rests(Score.from_notes([]))) == 0


def test_a_change_of_key_moves_with_its_notes():
    line = Score.from_notes([(0, 4, 60), (20, 4, 62)])
    line = replace(line, key_signatures=(KeySignature(0, 0), KeySignature(20, 2)))
    assert without_long_rests(line).key_signatures[1] == KeySignature(4, 2)
