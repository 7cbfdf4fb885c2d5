"""How right the vocal detectors are, on artists outside their training data."""

from collections.abc import Callable, Sequence

import numpy as np

from musiclib.evidence import Column, Comparison, Entry, Kind
from musiclib.vocals.detect import Calibration, analyse_samples, shipped_calibration
from musiclib.vocals.detectors.registry import DETECTORS, Predictor
from musiclib.vocals.timeline import INSTRUMENTAL_FROM
from training.vocals import folds, regressor
from training.vocals.clips import FOLDS, FULL_SONG_SETS, Clip, labelled_clips
from training.vocals.fireredvad import load_fireredvad
from training.vocals.games import game_clips, held_out_clips
from training.vocals.scoring import UNCALIBRATED, Trial, away_from_edges, calibrate, half_seconds

_PEER = "FireRedVAD"
_SETS = {
    "jamendolyrics": "Jamendo",
    "ultrastar": "UltraStar",
    "cambridge_mt": "Cambridge",
    "everythingisfree": "Processed",
}
_TOO_CLOSE = 0.05
_METHOD = (
    f"{FOLDS}-fold cross-validation by artist. Each fold is scored by a detector trained without "
    f"it, and calibrated on the other folds. {_PEER} keeps its published weights, and gets the "
    "same calibration and Viterbi decoding, on the likelier of its speech and singing classes."
)

Results = dict[str, list[Trial]]


def run() -> list[Comparison]:
    clips = [clip for clip in (*labelled_clips(), *game_clips()) if clip.fold is not None]
    peer = load_fireredvad().predict
    peer_trials = [_trial(clip, peer, UNCALIBRATED) for clip in clips]
    results = {
        DETECTORS["network"].label: _calibrated_apart(folds.cross_validate(clips)),
        _PEER: _calibrated_apart(peer_trials),
        DETECTORS["yamnet"].label: _calibrated_apart(
            regressor.cross_validate([*labelled_clips(), *game_clips()])
        ),
    }
    finished = {d.label: (d.load(), shipped_calibration(d.name)) for d in DETECTORS.values()}
    finished[_PEER] = (peer, calibrate(peer_trials))
    for clip in held_out_clips():
        for label, trials in results.items():
            trials.append(_trial(clip, *finished[label]))
    return [_timelines(results), _verdicts(results)]


def _trial(clip: Clip, predict: Predictor, calibration: Calibration) -> Trial:
    # Clips are kept at half their level, and the peer's answers depend on it.
    return Trial(clip, analyse_samples([2 * clip.mix()], predict, calibration))


def _calibrated_apart(trials: list[Trial]) -> list[Trial]:
    fitted = [calibrate([t for t in trials if t.clip.fold != fold]) for fold in range(FOLDS)]
    return [
        t.calibrated(fitted[fold]) for fold in range(FOLDS) for t in trials if t.clip.fold == fold
    ]


def _kind(detector: str) -> Kind:
    return "peer" if detector == _PEER else "ours"


def _labels(trials: Sequence[Trial], *sets: str) -> np.ndarray:
    """For every half second in these sets: its label, the one found, and whether it is far."""
    return np.hstack(
        [
            [*half_seconds(t.clip, t.analysis.timeline()), away_from_edges(t.clip)]
            for t in trials
            if t.clip.set in sets
        ]
    )


def _timelines(results: Results) -> Comparison:
    everywhere, away = [], []
    for detector, trials in results.items():
        sets = [_labels(trials, name) for name in _SETS]
        right = [100 * np.mean(truth == found) for truth, found, _ in sets]
        everywhere.append(Entry(detector, right, _kind(detector)))
        right = [100 * np.mean((truth == found)[far]) for truth, found, far in sets]
        away.append(Entry(f"{detector}, away from edges", right, _kind(detector)))
    always = Entry("Always vocal", [100 * truth.mean() for truth, _, _ in sets], "baseline")
    ours, peer = (np.array(entry.values) for entry in everywhere[:2])
    return Comparison(
        title="Does it find the singing?",
        answer=f"In songs with timed words our network is right {ours[0]:.1f}% of the time, and "
        f"{_PEER} {peer[0]:.1f}%; ours is ahead on {sum(ours > peer)} of the {len(ours)} sets.",
        measure="Half seconds labelled right",
        columns=[Column(heading, "%") for heading in _SETS.values()],
        entries=[*everywhere, always, *away],
        method=f"{_METHOD} Labels are loose where they change, so the last rows count only half "
        "seconds whose middle is over half a second from a change.",
        sources="JamendoLyrics (3 songs), with word timings by Durand, Stoller and Ewert; "
        "UltraStar (15), with its community's karaoke timings of the lead line; Cambridge-MT (3) "
        "and the heavily processed voices of Everything Is Free (7), labelled by the energy of the "
        f"vocal stem. {_PEER} is by the FireRed team.",
        caveat="The sets are small, and nobody has checked their labels by ear. Each JamendoLyrics "
        "song is calibrated beside only two others, which can move that column by over a point. "
        "These songs guided our network's design, and it learns each set's way of labelling from "
        f"the other folds, which {_PEER} does not; so our figures may be a little high. {_PEER}'s "
        "training data is not published, and may hold some of these songs.",
    )


def _verdicts(results: Results) -> Comparison:
    def share(clip: Clip) -> float:
        return 1 - float(clip.vocal.mean())

    def songs(*sets: str) -> Callable[[Clip], bool]:
        return lambda c: c.set in sets and abs(share(c) - INSTRUMENTAL_FROM) > _TOO_CLOSE

    groups = {
        "Songs": songs(*FULL_SONG_SETS[:-1]),
        "Processed": songs("everythingisfree"),
        "No voice": lambda clip: clip.set in ("instrumental", "games"),
        "Held out": lambda clip: clip.set == "held out",
    }
    entries = []
    for detector, trials in results.items():
        members = [[t for t in trials if test(t.clip)] for test in groups.values()]
        wrong = [
            sum(
                t.analysis.timeline().instrumental != (share(t.clip) >= INSTRUMENTAL_FROM)
                for t in group
            )
            for group in members
        ]
        false_alarms = 100 * _labels(trials, "instrumental", "games", "held out")[1].mean()
        entries.append(Entry(detector, [*wrong, false_alarms], _kind(detector)))
    ours, peer = (sum(value or 0 for value in entry.values[:-1]) for entry in entries[:2])
    return Comparison(
        title="Is the verdict right?",
        answer=f"Our network is wrong about {ours} of {sum(map(len, members))} recordings, and "
        f"{_PEER} about {peer}.",
        measure="Wrong verdicts",
        columns=[
            *(
                Column(f"{heading} ({len(group)})", decimals=0)
                for heading, group in zip(groups, members, strict=True)
            ),
            Column("False alarms", "%"),
        ],
        entries=entries,
        method=f"{_METHOD} A song's right verdict is the 60% rule on its labels, and songs within "
        "five points of 60% are left out. Held-out instrumentals are scored by the shipped "
        "detectors, and nothing was trained or calibrated on them. False alarms are the share of "
        "all the instrumentals' time that is marked vocal.",
        sources="The songs above; solos and ensembles from Bach10, MedleyDB and others; and music "
        "from Debian's games. Musixmatch's article reports 98.5% right on its own 1,855 "
        "instrumentals.",
        caveat="A game's music is taken to be instrumental, and a few tracks hold a choir or a "
        "sampled voice. Our detectors trained on other games' music.",
    )
