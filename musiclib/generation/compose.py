"""Composing a tune from training music and a recipe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from musiclib.markov.copying import Run, RunIndex
from musiclib.markov.frame import Frame
from musiclib.markov.line import TICKS_PER_QUARTER, Line
from musiclib.markov.melodies import MelodyRules
from musiclib.markov.opening import frame_around, opening_columns, opening_melody
from musiclib.markov.recipe import (
    DEFAULT_BARS,
    DEFAULT_ORDER,
    DEFAULT_SEED,
    MODELS,
    Recipe,
)
from musiclib.markov.repertoire import Repertoire
from musiclib.markov.sampler import Sampler
from musiclib.markov.voices import ChordRules
from musiclib.score.image.columns import REST
from musiclib.score.melody import melody
from musiclib.score.model import DEFAULT_TEMPO_BPM, BarRun, Score
from musiclib.score.theory import Key, Meter

_ATTEMPTS = 10


@dataclass(frozen=True, eq=False)
class Tune:
    """A new piece, and what is needed to say how it came about.

    ``line`` has the columns of the score's song image as the model heard them, and the first
    ``given_columns`` of them are the user's opening.
    """

    score: Score
    line: Line
    given_columns: int
    sampler: Sampler
    repertoire: Repertoire
    index: RunIndex

    @cached_property
    def melody(self) -> Score:
        """The top line."""
        return melody(self.score)

    @cached_property
    def runs(self) -> list[Run]:
        """The longest copied run that ends on each new note of the top line."""
        given_notes = np.count_nonzero(self.line.sound[: self.given_columns] != REST)
        return [run for run in self.index.runs(self.melody.pitch) if run.stop > given_notes]

    @property
    def longest_run(self) -> Run | None:
        """The longest run of the top line that is in the training music, in any transposition."""
        return max(self.runs, key=len, default=None)


def generate(
    scores: Sequence[Score],
    *,
    model: str = MODELS[0],
    order: int = DEFAULT_ORDER,
    bars: int | None = None,
    meter: Meter | str | None = None,
    key: Key | str | None = None,
    seed: int = DEFAULT_SEED,
    temperature: float = 1.0,
    max_copy: int | None = None,
    tempo_bpm: float = DEFAULT_TEMPO_BPM,
    opening: Score | None = None,
) -> Score:
    """A new tune in the style of ``scores``: whole bars that end on the tonic.

    ``model`` is ``viewpoints``, ``plain``, or ``chords`` for every voice. It looks back at most
    ``order`` notes. ``temperature`` below 1 favours likely notes, and above 1 unlikely ones. No
    run of more than ``max_copy`` notes comes from ``scores``, in any transposition.

    The tune starts with the melody of ``opening``, unchanged. ``bars`` includes that and any
    pickup, and defaults to 8 new ones. ``meter`` and ``key`` default to the opening's, or else to
    the commonest meter and to C major or A minor.

    >>> scale = Score.from_notes((at, 1, pitch) for at, pitch in enumerate([60, 62, 64, 62, 60]))
    >>> tune = generate([scale], bars=4, meter="3/4", key="G major")
    >>> tune.length_quarters, int(tune.pitch[-1]) % 12
    (12.0, 7)
    """
    recipe = Recipe(
        model,
        order,
        bars,
        Meter.parse(meter) if isinstance(meter, str) else meter,
        Key.parse(key) if isinstance(key, str) else key,
        seed,
        temperature,
        max_copy,
        tempo_bpm,
        opening,
    )
    return compose(Repertoire(scores, max_order=order), recipe).score


def compose(repertoire: Repertoire, recipe: Recipe) -> Tune:
    """The tune that a recipe gives. It is the same every time."""
    opening = None if recipe.opening is None else opening_melody(recipe.opening)
    key = recipe.key or (opening.key if opening else Key(0, repertoire.usual_mode))
    meter = recipe.meter or (opening.meter if opening else repertoire.usual_meter)
    teacher = repertoire.teaching(key.mode)
    lines = teacher.lines(recipe.model, key.mode)
    rules: MelodyRules | ChordRules
    if recipe.model == "chords":
        index = repertoire.voice_runs if recipe.max_copy else repertoire.melody_runs
        rules = ChordRules(teacher.chord_book(key.mode), index, key, recipe.max_copy)
    else:
        index = repertoire.melody_runs
        rules = MelodyRules(lines, index, key, recipe.max_copy, opening)

    heard = np.concatenate([each.length for each in lines])
    known_lengths = frozenset(np.unique(heard).tolist())
    frame = Frame(meter, recipe.bars or DEFAULT_BARS, Key(0, key.mode), known_lengths)
    sounds: list[int] = []
    lengths: list[int] = []
    if opening:
        frame = frame_around(opening, frame, recipe.bars)
        sounds, lengths = opening_columns(opening, frame, rules.shift)
    predictor = teacher.predictor(recipe.model, key.mode)
    sampler = Sampler(predictor, rules, frame, recipe, max(float(heard.mean()), 1))

    random = np.random.default_rng([recipe.seed, recipe.order])
    # Where voices meet or drop out, a written part strays from the voices that the rules limit.
    for _ in range(_ATTEMPTS):
        all_sounds, all_lengths = sampler.finish(sounds, lengths, random)
        line = frame.line(all_sounds, all_lengths)
        new = rules.score(line.sound[len(sounds) :], line.length[len(sounds) :] / TICKS_PER_QUARTER)
        score = _assembled(opening, new, sum(lengths) / TICKS_PER_QUARTER, frame, key, recipe)
        tune = Tune(score, line, len(sounds), sampler, teacher, index)
        if not recipe.max_copy or _longest_copy(tune) <= recipe.max_copy:
            return tune
    raise sampler.failure()


def _longest_copy(tune: Tune) -> int:
    """The longest copied run in the top line, or in any part of several."""
    score = tune.score
    parts = set(score.part.tolist()) if score.part.any() else set()
    runs = tune.runs + [run for p in parts for run in tune.index.runs(score.pitch[score.part == p])]
    return max(map(len, runs), default=1)


def _assembled(
    opening: Score | None, new: Score, start_quarters: float, frame: Frame, key: Key, recipe: Recipe
) -> Score:
    """The opening and the new notes as one titled score."""
    if opening:
        later = [(onset + start_quarters, length, p) for onset, length, p in new.notes()]
        new = Score.from_notes(opening.notes() + later)
    return replace(
        new,
        title=f"Markov tune ({recipe.model}, order {recipe.order}, seed {recipe.seed})",
        bar_runs=(BarRun(-frame.missing / TICKS_PER_QUARTER, frame.meter),),
        signature_sharps=key.sharps,
        known_key=key,
    ).at_tempo(recipe.tempo_bpm)
