"""A piece as different files would hold it. Throughout, ``sung`` marks the melody."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from musiclib.score.melody.lines import notes_by_part
from musiclib.score.model import BarRun, Ints, Score
from musiclib.score.notes import DEFAULT_VELOCITY, Bools
from training.melody.pieces import Piece, note_keys


def in_tracks(score: Score, track: Ints | Bools) -> Score:
    """The notes in these tracks, which have no telling names or instruments."""
    used, part = np.unique(track, return_inverse=True)
    names = tuple(f"Track {number}" for number in range(1, len(used) + 1))
    score = replace(score, part=part, part_names=names, part_programs=())
    return score.select(np.argsort(part, kind="stable"))  # as a reader would order unisons


def _shuffled(score: Score, random: Generator) -> Score:
    return in_tracks(score, random.permutation(len(score.part_names))[score.part])


def without_velocities(score: Score) -> Score:
    return replace(score, velocity=np.full(len(score), DEFAULT_VELOCITY))


def without_doubling(score: Score) -> Score:
    """Of notes with one onset and pitch, only the longest, which is melody if any of them was."""
    keys = note_keys(score)
    order = np.lexsort((-score.duration_quarters, keys))
    _, first = np.unique(keys[order], return_index=True)
    return replace(score, sung=np.isin(keys, keys[score.sung])).select(order[first])


def unnamed_tracks(piece: Piece, random: Generator) -> Score:
    """Its tracks in a random order."""
    return _shuffled(piece.marked(), random)


def one_track(piece: Piece) -> Score:
    """All its notes in one track, without velocities, and with no doubled note to betray a part."""
    score = (piece.one_track or piece).marked()
    return without_velocities(without_doubling(in_tracks(score, np.zeros_like(score.part))))


def random_view(piece: Piece, random: Generator, *, is_song: bool) -> Score:
    """The piece transposed, rearranged and played differently, in one track or several."""
    merged = random.random() < (0.8 if is_song else 0.5)
    if merged and piece.one_track and random.random() < 0.5:
        piece = piece.one_track
    score = piece.marked()
    if random.random() < 0.12:
        score = _excerpt(score, random)
    if is_song and random.random() < (0.06 if merged else 0.3):
        score = replace(score, pitch=score.pitch + score.sung * random.choice([-12, 12]))
    score = replace(score, pitch=(score.pitch + random.integers(-4, 5)).clip(0, 127))
    score = _with_random_velocities(_with_random_timing(score, random), random)
    if not merged:
        return _shuffled(_rearranged(score, random) if is_song else score, random)
    score = in_tracks(score, np.zeros_like(score.part))
    if random.random() < 0.6:
        return without_doubling(score)
    keys = note_keys(score)
    return replace(score, sung=np.isin(keys, keys[score.sung]))


def _excerpt(score: Score, random: Generator) -> Score:
    """Some bars from a note of the melody on."""
    start = random.choice(score.onset_quarters[score.sung])
    since = score.onset_quarters - start
    return score.select((since >= 0) & (since < random.integers(8, 64)))


def _with_random_timing(score: Score, random: Generator) -> Score:
    """Other note lengths, as players and quantizers give, and at times other bars or values."""
    onset, length = score.onset_quarters, score.duration_quarters.copy()
    if random.random() < 0.25:  # legato: short rests are closed
        longest_rest = random.choice([0.25, 0.5, 1.0])
        for notes in notes_by_part(score).values():
            starts = np.append(onset[notes], np.inf)
            following = starts[np.searchsorted(starts, onset[notes] + 0.8 * length[notes])]
            room = following - onset[notes]
            length[notes] = np.where(room - length[notes] <= longest_rest, room, length[notes])
    touch = random.random()
    if touch < 0.12:  # uneven
        length *= random.uniform(0.7, 1.05) * random.lognormal(0, 0.15, len(score))
    elif touch < 0.2:  # rounded to sixteenths
        length = np.maximum(np.round(length * 4), 1) / 4
    elif touch < 0.23:  # held by the pedal
        length = np.ceil((onset + length) / 2 - 0.01).clip(onset // 2 + 1) * 2 - onset
    scale = random.choice([0.5, 1, 2], p=[0.05, 0.9, 0.05])
    runs = tuple(BarRun(run.downbeat_quarters * scale, run.meter) for run in score.bar_runs)
    if random.random() < 0.1:  # a MIDI file that states no meter
        runs = (BarRun(-float(random.integers(4))),)
    return replace(
        score, onset_quarters=onset * scale, duration_quarters=length * scale, bar_runs=runs
    )


def _with_random_velocities(score: Score, random: Generator) -> Score:
    """None, the file's own, or those of another balance between the parts and another player."""
    kind = random.random()
    if kind < 0.65:
        return without_velocities(score)
    if kind < 0.8:
        return score
    balance = random.normal(0, 12, len(score.part_names))[score.part]
    voicing = random.uniform(-5, 15) * score.sung
    unevenness = random.normal(0, random.choice([0, 4, 10]), len(score))
    own = (score.velocity - score.velocity.mean()) * random.choice([0, 0.5])
    velocity = DEFAULT_VELOCITY + own + balance + voicing + unevenness
    return replace(score, velocity=velocity.clip(1, 127).astype(np.int64))


def _rearranged(score: Score, random: Generator) -> Score:
    """A song in its own tracks, or arranged for two hands or for a band."""
    kind = random.random()
    if kind < 0.4:
        return score
    if kind < 0.55:
        return without_doubling(in_tracks(score, score.sung | (score.pitch >= 60)))
    if kind < 0.65:
        return in_tracks(score, score.sung)

    # The accompaniment is dealt out to a bass, to single lines and to chords.
    backing = np.flatnonzero(~score.sung)
    _, first, chord, size = np.unique(
        score.onset_quarters[backing], return_index=True, return_inverse=True, return_counts=True
    )
    rank = np.arange(len(backing)) - first[chord]
    role = np.select(
        [
            (rank == 0) & (score.pitch[backing] < random.integers(48, 58)),
            (rank == size[chord] - 1) & (score.pitch[backing] > random.integers(55, 72)),
            score.duration_quarters[backing] > random.choice([0.5, 1, 99]),
        ],
        [1, 2, 3],
        4,
    )
    track = np.zeros_like(score.part)
    track[backing] = role + 4 * score.part[backing] * random.integers(2)
    return in_tracks(score, track)
