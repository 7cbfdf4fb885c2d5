"""What the melody network is told about each note. Every feature is of the order of 1."""

import numpy as np
from numpy.typing import NDArray

from musiclib.score.melody.graph import OCTAVE, NoteGraph
from musiclib.score.melody.lines import top_notes
from musiclib.score.notes import EPSILON_QUARTERS, Floats, Ints

_DESCRIBED_LINKS = (
    "above",
    "below",
    "at end",
    "voice -1",
    "voice +1",
    "part -1",
    "part +1",
    "top -1",
    "top +1",
)


def note_features(graph: NoteGraph) -> NDArray[np.float32]:
    """The features of a graph's notes, of shape (notes, features).

    Neither the parts' names nor their order is among them.
    """
    groups = (_pitch, _rhythm, _velocity, _chord, _linked_notes, _part)
    columns = np.array([column for group in groups for column in group(graph)], np.float32)
    return np.hstack([columns.T, *_piano_roll(graph)], dtype=np.float32)


def _log_length(quarters: Floats) -> Floats:
    return np.log(quarters.clip(0.06, 16))


def _mean_by(group: Ints, values: NDArray) -> Floats:
    """For each note, the mean of the values in its group."""
    return np.bincount(group, values)[group] / np.bincount(group)[group]


def _running_mean(values: NDArray, reach: int) -> Floats:
    sums = np.append(0, np.cumsum(values))
    index = np.arange(len(values))
    start, stop = np.maximum(index - reach, 0), np.minimum(index + reach + 1, len(values))
    return (sums[stop] - sums[start]) / (stop - start)


def _pitch(graph: NoteGraph) -> list[NDArray]:
    """Its height, against the whole piece and against its surroundings, and its recurrence."""
    pitch = graph.score.pitch.clip(0, 127)
    tops = pitch[graph.highest]
    shares = np.bincount(pitch) / len(pitch)
    top_shares = np.bincount(tops, minlength=128) / len(pitch)
    return [
        (pitch - 66) / 12,
        ((pitch - np.median(tops)) / 6).clip(-3, 3),
        (pitch - _running_mean(tops, 12)) / 12,
        (pitch - _running_mean(pitch, 64)) / 12,
        np.cumsum(shares)[pitch] * 2 - 1,
        np.cumsum(top_shares)[pitch] * 2 - 1,
        shares[pitch] * 15,
        _mean_by(pitch, pitch == tops),
        _mean_by(pitch, _log_length(graph.score.duration_quarters)),
        np.bincount(pitch % 12)[pitch % 12] / len(pitch) * 6,
        *(np.log(count) / 2 for count in graph.repeats),
    ]


def _rhythm(graph: NoteGraph) -> list[NDArray]:
    """Its length, and its place in the beat, the bar and the piece."""
    score = graph.score
    onset, length = score.onset_quarters, _log_length(score.duration_quarters)
    into_bar = graph.into_bar_quarters
    phases = 2 * np.pi * np.array([into_bar / graph.bar_quarters, into_bar], np.float32)
    gaps = np.diff(graph.slot_onsets, prepend=-np.inf, append=np.inf)
    since_start, until_end = onset - onset[0], onset[-1] - onset
    return [
        length,
        length - _running_mean(length, 24),
        np.full(len(score), length.mean()),
        *np.sin(phases),
        *np.cos(phases),
        *(into_bar % step < 0.01 for step in (graph.bar_quarters, 1.5, 1, 0.5, 0.25)),
        graph.bar_quarters % 1.5 == 0,
        _log_length(gaps[graph.slot]),
        _log_length(gaps[graph.slot + 1]),
        *(np.exp(-time / scale) for time in (since_start, until_end) for scale in (8, 40)),
        since_start / max(since_start[-1], 1),
    ]


def _velocity(graph: NoteGraph) -> list[NDArray]:
    """Its loudness against other notes'. All are 0 in a file of one velocity."""
    velocity = graph.score.velocity / 20
    return [
        np.full(len(velocity), velocity.std()),
        velocity - velocity.mean(),
        velocity - _running_mean(velocity, 12),
        velocity - _mean_by(graph.slot, velocity),
    ]


def _chord(graph: NoteGraph) -> list[NDArray]:
    """Its place among the notes that start with it, and under those that are still held."""
    score, notes = graph.score, graph.notes
    pitch, length = score.pitch, _log_length(score.duration_quarters)
    _, in_part = np.unique(graph.slot * len(score.part_names) + score.part, return_inverse=True)
    _, unison = np.unique(graph.slot * 128 + pitch, return_inverse=True)
    return [
        np.isin(notes, top_notes(score, notes)),
        notes == graph.highest,
        np.log1p(graph.highest - notes),
        np.log1p(notes - graph.lowest),
        (pitch[graph.highest] - pitch) / 12,
        (pitch - pitch[graph.lowest]) / 24,
        length - _mean_by(graph.slot, length),
        np.log(np.bincount(in_part)[in_part]),
        (pitch - _mean_by(in_part, pitch)) / 6,
        np.bincount(unison)[unison] > 1,
        _running_mean(np.log1p(graph.highest - graph.lowest), 24),
    ]


def _linked_notes(graph: NoteGraph) -> list[NDArray]:
    """How it stands to its closest neighbours."""
    score = graph.score
    onset, end, length = score.onset_quarters, score.end_quarters, score.duration_quarters
    log_length = _log_length(length)
    columns = []
    for name in _DESCRIBED_LINKS:
        other = graph.links[name]
        rest = np.maximum(onset[other] - end, onset - end[other])  # negative for an overlap
        columns += [
            np.tanh((score.pitch[other] - score.pitch) / 8),
            np.tanh(2 * (log_length[other] - log_length)),
            np.tanh(4 * rest),
            _log_length(abs(onset[other] - onset)) / 2,
            score.part[other] == score.part,
        ]
    return columns


def _part(graph: NoteGraph) -> list[NDArray]:
    """What its part is like over the whole piece."""
    score = graph.score
    part, pitch, onset = score.part, score.pitch, score.onset_quarters
    following = graph.links["part +1"]
    interval, wait = abs(pitch[following] - pitch), onset[following] - onset
    _, chord = np.unique(graph.slot * len(score.part_names) + part, return_inverse=True)
    height = _mean_by(part, pitch)
    single = _mean_by(part, np.bincount(chord)[chord] == 1)
    stepwise = _mean_by(part, (interval > 0) & (interval <= 2))
    share = np.bincount(part)[part] / len(part)
    return [
        share * 2,
        share == 1,
        (height - 66) / 12,
        (height - height.max()) / 12,
        np.sqrt(_mean_by(part, (pitch - height) ** 2)) / 6,
        (pitch - height) / 12,
        single * 2,
        (single - single.max()) * 2,
        stepwise * 3,
        (stepwise - stepwise.max()) * 3,
        _mean_by(part, interval == 0) * 3,
        _mean_by(part, interval > 7) * 3,
        _mean_by(part, _log_length(wait)),
        _mean_by(part, wait < score.duration_quarters - 0.1) * 2,
        _mean_by(part, graph.notes == graph.highest) * 2,
        _mean_by(part, onset < onset[0] + 8) / share.clip(0.2) * 4,
    ]


def _piano_roll(graph: NoteGraph) -> list[NDArray]:
    """At each interval within an octave: is a note struck or held, and how near are the others?"""
    score = graph.score
    onset = score.onset_quarters[:, None]
    struck = graph.latest >= graph.lowest[:, None]
    sounding = np.append(score.end_quarters - 0.1, -np.inf)[graph.latest] > onset + EPSILON_QUARTERS
    others = OCTAVE != 0
    nearness = (1 / (1 + 2 * graph.waits_quarters(each)) for each in (graph.earlier, graph.later))
    return [struck[:, others], (sounding & ~struck)[:, others], *(2 * each for each in nearness)]
