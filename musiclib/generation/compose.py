"""Composing a tune from training music and a recipe."""

from dataclasses import replace

from musiclib.errors import MusiclibError
from musiclib.generation.constraints.chords import ChordRules
from musiclib.generation.constraints.frame import Frame
from musiclib.generation.constraints.melody import MelodyRules
from musiclib.generation.constraints.protocol import Rules
from musiclib.generation.opening import Opening
from musiclib.generation.recipe import DEFAULT_BARS, DEFAULT_ORDER, DEFAULT_SEED, Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.sampler import Sampler
from musiclib.generation.tune import Tune
from musiclib.models.jobs import Progress, reporting
from musiclib.models.line import TICKS_PER_QUARTER
from musiclib.models.pieces import Music
from musiclib.models.registry import DEFAULT_MODEL, model_info
from musiclib.score.model import DEFAULT_TEMPO_BPM, BarRun, Score
from musiclib.score.theory import Key, Meter


def generate(
    scores: Music,
    *,
    model: str = DEFAULT_MODEL,
    order: int = DEFAULT_ORDER,
    bars: int | None = None,
    meter: Meter | str | None = None,
    key: Key | str | None = None,
    seed: int = DEFAULT_SEED,
    temperature: float = 1.0,
    max_copy: int | None = None,
    tempo_bpm: float = DEFAULT_TEMPO_BPM,
    opening: Score | str | None = None,
    part: int | None = None,
) -> Score:
    """Write a new tune in the style of some scores: whole bars that end on the tonic.

    Parameters
    ----------
    scores : Score, path, or iterable of them
        The music to learn from.
    model, order, bars, meter, key, seed, temperature, max_copy, tempo_bpm, opening
        As in ``Recipe``.
    part : int, optional
        Learn only this part of each score, counted from 0.

    Returns
    -------
    Score

    Examples
    --------
    >>> scale = Score.from_notes((at, 1, pitch) for at, pitch in enumerate([60, 62, 64, 62, 60]))
    >>> tune = generate(scale, bars=4, meter="3/4", key="G major")
    >>> tune.length_quarters, int(tune.pitch[-1]) % 12
    (12.0, 7)
    """
    recipe = Recipe(model, order, bars, meter, key, seed, temperature, max_copy, tempo_bpm, opening)
    return compose(Repertoire(scores, max_order=order, part=part), recipe).score


def compose(repertoire: Repertoire, recipe: Recipe, *, progress: Progress | None = None) -> Tune:
    """Compose the tune that a recipe gives, which is the same every time.

    Parameters
    ----------
    repertoire : Repertoire
    recipe : Recipe
    progress : callable, optional
        Called many times a second with the fraction done. An exception from it stops the job.

    Returns
    -------
    Tune

    Raises
    ------
    MusiclibError
        If the order is above the repertoire's ``max_order``, or a search of bounded length finds
        no tune within the copy limit.

    Examples
    --------
    >>> from musiclib import builtin_set
    >>> tune = compose(Repertoire(builtin_set("jigs")), Recipe(opening="D4 F# A r", bars=4))
    >>> tune.bars, str(tune.score.meter), str(tune.score.key)
    (4, '6/8', 'D major')
    """
    if recipe.order > repertoire.max_order:
        raise MusiclibError(
            f"This repertoire counts up to order {repertoire.max_order}; ask for no more than "
            "that, or give it a higher max_order."
        )
    with reporting(progress) as advance:
        return _compose(repertoire, recipe, advance)


def _compose(repertoire: Repertoire, recipe: Recipe, advance: Progress) -> Tune:
    given = recipe.opening_score
    opening = None if given is None else Opening.of(given)
    key = Key.parse(recipe.key or (opening.key if opening else Key(0, repertoire.usual_mode)))
    meter = Meter.parse(recipe.meter or (opening and opening.meter) or repertoire.usual_meter)
    repertoire = repertoire.for_mode(key.mode)
    fitted = repertoire.fitted(recipe.model, key.mode)

    rules: Rules
    if model_info(recipe.model).polyphonic:
        index = repertoire.voice_runs if recipe.max_copy else repertoire.melody_runs
        rules = ChordRules(repertoire.chord_book(key.mode), index, key, recipe.max_copy)
    else:
        index = repertoire.melody_runs
        start = opening.melody if opening else None
        rules = MelodyRules(fitted.lines, index, key, recipe.max_copy, start)

    known_lengths = frozenset((fitted.rhythms // 2).tolist())
    frame = Frame(meter, recipe.bars or DEFAULT_BARS, Key(0, key.mode), known_lengths)
    if opening:
        frame = opening.fit_frame(frame, recipe.bars)
    symbols, lengths = opening.events(frame, rules.shift) if opening else ([], [])
    start_quarters = sum(lengths) / TICKS_PER_QUARTER

    # Where voices meet or drop out, a written part strays from the voices that the rules limit,
    # so a finished draft can still break the copy limit.
    sampler = Sampler(fitted, rules, frame, recipe)
    for draft in sampler.drafts(symbols, lengths, advance):
        line = frame.line(*draft)
        new = line[len(symbols) :]
        score = rules.score(new.symbol, new.length / TICKS_PER_QUARTER)
        if opening:
            later = [(onset + start_quarters, length, p) for onset, length, p in score.notes()]
            score = Score.from_notes([*opening.melody.notes(), *later])
        tune = Tune(
            score=_titled(score, frame, key, recipe),
            recipe=recipe,
            bars=frame.bars,
            opening_quarters=start_quarters,
            given_columns=len(symbols),
            repertoire=repertoire,
            line=line,
            sampler=sampler,
            index=index,
        )
        if not recipe.max_copy or _longest_copy(tune) <= recipe.max_copy:
            return tune
    raise MusiclibError(
        f"No tune was found that ends on the tonic within a copy limit of {recipe.max_copy}; "
        "allow a longer copy, ask for fewer bars, or train on less music."
    )


def _longest_copy(tune: Tune) -> int:
    """The longest copied run in the top line, or in any part of several."""
    score = tune.score
    parts = set(score.part.tolist()) if score.part.any() else set()
    runs = tune.runs + [run for p in parts for run in tune.index.runs(score.pitch[score.part == p])]
    return max(map(len, runs), default=1)


def _titled(notes: Score, frame: Frame, key: Key, recipe: Recipe) -> Score:
    """The notes with the tune's title, bars, key and tempo."""
    return replace(
        notes,
        title=f"Markov tune ({recipe.model}, order {recipe.order}, seed {recipe.seed})",
        bar_runs=(BarRun(-frame.missing / TICKS_PER_QUARTER, frame.meter),),
        signature_sharps=key.sharps,
        known_key=key,
    ).at_tempo(recipe.tempo_bpm)
