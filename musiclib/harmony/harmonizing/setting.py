"""The harmonizer's chain: tune, steps, chords and voices, parts."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.files import StrPath
from musiclib.harmony.harmonizing.chords import Chord, parse_pin
from musiclib.harmony.harmonizing.model import shipped_model
from musiclib.harmony.harmonizing.progression import Progression
from musiclib.harmony.harmonizing.steps import SLACK_QUARTERS, Note, Step, cut_into_steps
from musiclib.harmony.harmonizing.textures import TEXTURES, Texture
from musiclib.harmony.harmonizing.voicing import Voicing, choose_voicings
from musiclib.harmony.numerals import TonalChord
from musiclib.score.io.read import read_score
from musiclib.score.melody import find_melody
from musiclib.score.model import Score
from musiclib.score.theory import Key

MOST_BEATS = 50_000
_ALTERNATIVES = 8
_ALTERNATIVE_NATS = 11


@dataclass(frozen=True)
class PlacedChord:
    """A chord of a harmonization.

    Attributes
    ----------
    onset_quarters, duration_quarters : float
    key : Key
        The key that the numeral is in.
    chord : TonalChord
        Its ``numeral``, ``symbol``, ``root`` and so on.
    is_pinned : bool
    alternatives : tuple of TonalChord
        Chords that suit the tune here, best first, to offer as pins.
    """

    onset_quarters: float
    duration_quarters: float
    key: Key
    chord: TonalChord
    is_pinned: bool
    alternatives: tuple[TonalChord, ...]


@dataclass(frozen=True, eq=False)
class Harmonization:
    """A tune with its added parts, and its chords.

    Attributes
    ----------
    score : Score
        Its parts run from the top. The first is the tune, with its pitches and times unchanged.
    chords : tuple of PlacedChord
        About one a beat, so neighbours may be alike.
    """

    score: Score
    chords: tuple[PlacedChord, ...]

    def numerals(self) -> list[tuple[float, str]]:
        """The onset in quarters and the Roman numeral of each change of chord."""
        changes: list[tuple[float, str]] = []
        for each in self.chords:
            if not changes or changes[-1][1] != each.chord.numeral:
                changes.append((each.onset_quarters, each.chord.numeral))
        return changes


def harmonize(
    tune: Score | StrPath,
    *,
    seed: int = 1,
    pins: Mapping[float, str] | None = None,
    texture: str = "chorale",
) -> Harmonization:
    """Set a tune in four parts, in the manner of Bach's chorales, or give it an accompaniment.

    Parameters
    ----------
    tune : Score, path, or anything else that ``read_score`` takes
        If it has several voices, its melody is set.
    seed : int
        1 gives the most probable reading, and each other number another.
    pins : mapping of float to str, optional
        Chords to keep, each by a time in quarters at which it sounds: Roman numerals such as
        ``"ii6"`` or ``"V7/V"``, or symbols such as ``"Am"`` or ``"G/B"``.
    texture : {"chorale", "accompaniment"}
        Both have the same chords.

    Returns
    -------
    Harmonization

    Examples
    --------
    >>> tune = Score.from_notes([(0, 1, 76), (1, 1, 74), (2, 2, 72)], key="C major")
    >>> setting = harmonize(tune, pins={1: "V7"})
    >>> setting.numerals()
    [(0.0, 'I'), (1.0, 'V7'), (2.0, 'I')]
    >>> setting.score.part_names
    ('Soprano', 'Alto', 'Tenor', 'Bass')
    """
    if texture not in TEXTURES:
        raise MusiclibError(f"The texture must be {' or '.join(TEXTURES)}.")
    if seed < 0:
        raise MusiclibError("The seed cannot be negative.")
    source = read_score(tune)
    if not len(source):
        raise MusiclibError("The tune has no notes to harmonize.")
    if source.length_in_beats > MOST_BEATS:
        raise MusiclibError(f"The tune is longer than the limit of {MOST_BEATS:,} beats.")
    melody = find_melody(source)
    steps = cut_into_steps(melody.score)
    if not steps:
        raise MusiclibError("The tune is too short to harmonize.")
    pinned = _pinned_steps(steps, pins or {})
    model = shipped_model()
    noise, figuration = np.random.default_rng(seed).spawn(2)
    progression = Progression(model, steps, pinned, None if seed == 1 else noise)
    voicings = choose_voicings(model, steps, progression)
    parts = TEXTURES[texture].write(steps, voicings, figuration)
    line = source if len(melody.score) == len(source) else melody.score
    chords = _placed_chords(steps, voicings, progression, pinned)
    return Harmonization(_with_parts(line, parts, TEXTURES[texture]), chords)


def _pinned_steps(steps: Sequence[Step], pins: Mapping[float, str]) -> dict[int, Chord]:
    starts = [step.start - SLACK_QUARTERS for step in steps]
    pinned = {}
    for time, name in pins.items():
        index = bisect_right(starts, time) - 1
        if index < 0 or not time < steps[index].end:
            raise MusiclibError(f"The tune is silent at {time:g} quarters, where {name} is pinned.")
        pinned[index] = parse_pin(name, steps[index].key)
    return pinned


def _placed_chords(
    steps: Sequence[Step],
    voicings: Sequence[Voicing],
    progression: Progression,
    pinned: Mapping[int, Chord],
) -> tuple[PlacedChord, ...]:
    placed = []
    later = following = None
    for index in reversed(range(len(steps))):
        step, chord, fit = steps[index], voicings[index].chord, progression.fit[index]
        if later and later.degree != chord.degree:
            following = later
        best = np.argsort(-fit, kind="stable")[:_ALTERNATIVES]
        best = best[fit[best] > fit[best[0]] - _ALTERNATIVE_NATS]
        others = tuple(progression.table.chords[each].named(step.key) for each in best)
        named, length = chord.named(step.key, following), step.end - step.start
        placed.append(PlacedChord(step.start, length, step.key, named, index in pinned, others))
        later = chord
    return tuple(reversed(placed))


def _with_parts(tune: Score, parts: Sequence[Sequence[Note]], texture: Texture) -> Score:
    start, end, pitch, spelling = np.array([note for part in parts for note in part]).T
    sounding = np.searchsorted(tune.onset_quarters, start + SLACK_QUARTERS).clip(1) - 1
    added = {
        "onset_quarters": start,
        "duration_quarters": end - start,
        "pitch": pitch,
        "part": np.repeat(np.arange(len(parts)) + 1, [len(part) for part in parts]),
        "velocity": np.ceil(texture.loudness * tune.velocity[sounding]),
        "spelling": spelling,
        "sung": np.zeros(len(start), bool),
    }
    own = tune.columns() | {"part": np.zeros_like(tune.part)}
    columns: dict = {name: np.concatenate([own[name], added[name]]) for name in own}
    return replace(tune, **columns, part_names=texture.part_names, known_key=tune.key)
