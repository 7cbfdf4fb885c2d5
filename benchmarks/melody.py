"""The melody that is found, against the known one, on pieces that training never saw."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from musiclib.evidence import Figure, Row
from musiclib.score.melody import find_melody, find_top_line
from musiclib.score.melody.lines import notes_by_part, top_notes
from musiclib.score.model import Ints, Score
from training.melody.pieces import COLLECTIONS, Piece
from training.melody.scoring import f1
from training.melody.views import one_track, unnamed_tracks, without_velocities

Method = Callable[[Score], Ints]

_SCORING = "Mean F1 of the notes' onsets and pitches, piece by piece."
_HELD_OUT = (
    "Pop is POP909, against its MELODY track. Songs are OpenScore Lieder by composers held out of "
    "training and validation, against the top line of the staves with words."
)


def _ours(score: Score) -> Ints:
    return find_melody(score).notes


def _top_line(score: Score) -> Ints:
    return find_top_line(score).notes


def _first_part(score: Score) -> Ints:
    return find_top_line(score, part=0).notes


def _best_track(merit: Callable[[Score, Ints], float]) -> Method:
    def method(score: Score) -> Ints:
        tracks = notes_by_part(score).values()
        return top_notes(score, max(tracks, key=lambda notes: merit(score, notes)))

    return method


def _top_line_from(lowest: int) -> Method:
    return lambda score: top_notes(score, np.flatnonzero(score.pitch >= lowest))


_TRACK_BASELINES = {
    "highest track": _best_track(lambda score, notes: score.pitch[notes].mean()),
    "loudest track": _best_track(lambda score, notes: score.velocity[notes].mean()),
    "track most like one line": _best_track(
        lambda score, notes: len(top_notes(score, notes)) / len(notes)
    ),
}
_NOTE_BASELINES = {
    f"top line from MIDI pitch {lowest} up": _top_line_from(lowest) for lowest in range(54, 68, 2)
}


def _mean_f1(method: Method, marked: Sequence[Score], shown: Sequence[Score] = ()) -> float:
    """``marked`` holds the answers, which the method does not see; it is given ``shown``."""
    shown = shown or [replace(score, sung=np.zeros_like(score.sung)) for score in marked]
    scores = [f1(answer, method(score)) for answer, score in zip(marked, shown, strict=True)]
    return round(float(np.mean(scores)), 3)


def _rows(
    label: str, marked: Sequence[Score], baselines: dict[str, Method], shown: Sequence[Score] = ()
) -> list[Row]:
    """Ours, the top line, and the best of the baselines."""
    others = [
        Row(f"{label}: {name}", _mean_f1(method, marked), "control")
        for name, method in baselines.items()
    ]
    return [
        Row(f"{label} ({len(marked)})", _mean_f1(_ours, marked, shown)),
        Row(f"{label}: top line", _mean_f1(_top_line, marked), "control"),
        *sorted(others, key=lambda row: row.value)[-1:],
    ]


def _published(label: str, pieces: Sequence[Piece], baselines: dict[str, Method]) -> list[Row]:
    marked, shown = [each.marked() for each in pieces], [each.score for each in pieces]
    return _rows(label, marked, baselines, shown)


def _sung_figures(sets: dict[str, list[Piece]]) -> list[Figure]:
    random = np.random.default_rng(0)
    published, in_tracks, merged = [], [], []
    for label, pieces in sets.items():
        published += _published(label, pieces, {"first part": _first_part})
        tracks = [unnamed_tracks(piece, random) for piece in pieces]
        in_tracks += _rows(label, tracks, _TRACK_BASELINES)
        level = _mean_f1(_ours, list(map(without_velocities, tracks)))
        in_tracks.append(Row(f"{label}, without velocities", level))
        merged += _rows(label, list(map(one_track, pieces)), _NOTE_BASELINES)
    wordless = _mean_f1(_ours, [piece.marked() for piece in sets["Songs"]])
    return [
        Figure(
            "Melody found in files as published",
            "F1",
            [*published, Row("Songs, with the words removed", wordless)],
            f"{_SCORING} {_HELD_OUT}",
            "The answers come from the same words and names that the rules read, so this shows "
            "only that the file is believed. Both sets put the melody first, which MIDI files in "
            "general do not.",
        ),
        Figure(
            "Melody found among unnamed tracks",
            "F1",
            in_tracks,
            f"{_SCORING} The same pieces, with their tracks shuffled, and without words, names or "
            "instruments. The baseline is the best on these pieces of the highest track, the "
            "loudest, and the one with the greatest share of its notes in its top line.",
            "Nearly all have three tracks. No labelled files of a full band were measured.",
        ),
        Figure(
            "Melody found in one merged track",
            "F1",
            merged,
            f"{_SCORING} The same pieces in one track, without words or velocities, and with "
            "doubled notes made one. Pop is merged before the MIDI file is read. The baseline is "
            "the top line above the lowest pitch that is best on these pieces.",
            "Published figures for POP909 label notes by class and often count its BRIDGE track as "
            "melody, so they do not compare.",
        ),
    ]


def _instrumental_figure(sets: dict[str, list[Piece]]) -> Figure:
    random = np.random.default_rng(0)
    rows = _published("Piano scores", sets["piano"], {"upper staff's top line": _first_part})
    rows += _rows("Piano scores in one track", list(map(one_track, sets["piano"])), {})
    rows += _published("Piano MIDI", sets["played piano"], {})
    rows += _rows("Piano MIDI in one track", list(map(one_track, sets["played piano"])), {})
    rows += _published("String quartets", sets["quartets"], {})
    rows += _rows("Chorales, unnamed", [unnamed_tracks(p, random) for p in sets["chorales"]], {})
    rows += _rows("Chorales in one track", list(map(one_track, sets["chorales"])), {})
    return Figure(
        "Leading line found in instrumental music",
        "F1",
        rows,
        f"{_SCORING} The piano pieces are by Mozart and Chopin and the quartets by Mozart, both "
        "held out of training and validation; each is cut to its first 2,500 notes.",
        "No one labelled these melodies. The answers are stand-ins: the upper staff's first voice, "
        "the right hand's top line in MIDI, the first violin and the soprano. A tune in the left "
        "hand or the cello counts as an error. A few of these pieces were read as notation, which "
        "led to the rule that ignores remarks typed as lyrics.",
    )


def _speed_figure(piece: Piece) -> Figure:
    score = one_track(piece)

    def milliseconds(notes: int) -> float:
        index = np.arange(notes) % len(score)
        onset = score.onset_quarters[index] + np.arange(notes) // len(score) * score.length_quarters
        looped = Score(onset, score.duration_quarters[index], score.pitch[index], score.part[index])
        start = time.process_time()
        find_melody(looped)
        return round(1000 * (time.process_time() - start))

    rows = [Row(f"{notes:,} notes", milliseconds(notes)) for notes in (3000, 100_000, 1_000_000)]
    method = "Processor time for a merged pop song, looped to each length, with the model loaded."
    return Figure("Time to find a melody with the model", "ms", rows, method)


def run() -> list[Figure]:
    sets = {name: list(each.read("test")) for name, each in COLLECTIONS.items() if name != "folk"}
    return [
        *_sung_figures({"Pop": sets["pop"], "Songs": sets["songs"]}),
        _instrumental_figure(sets),
        _speed_figure(sets["pop"][0]),
    ]
