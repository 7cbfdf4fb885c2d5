"""Composing a tune from training music and a recipe."""

from dataclasses import replace

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.generation.events import events_of, notes_of
from musiclib.generation.grid import Grid
from musiclib.generation.opening import Opening
from musiclib.generation.planning.choice import Requirements, choose_template, keeps_to_the_tonic
from musiclib.generation.planning.form import LEARNED_FORM
from musiclib.generation.planning.gap import Gap
from musiclib.generation.planning.planner import plan_for
from musiclib.generation.planning.register import for_a_soprano, sounding_shift
from musiclib.generation.planning.templates import Template, tempo_for
from musiclib.generation.recipe import DEFAULT_BARS, DEFAULT_ORDER, DEFAULT_SEED, FOUR_PARTS, Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.sampling.sampler import Sampler
from musiclib.generation.sampling.search import fill
from musiclib.generation.tune import Tune
from musiclib.models.line import TICKS_PER_QUARTER, shift_to_c
from musiclib.models.registry import DEFAULT_MODEL
from musiclib.progress import Progress, reporting
from musiclib.score.io.pieces import Music
from musiclib.score.model import Score
from musiclib.score.phrases import phrase_bars
from musiclib.score.theory import Key, Meter

_MOST_FORMLESS_BARS = 16  # unless more are asked for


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
    tempo_bpm: float | None = None,
    opening: Score | str | None = None,
    form: str = LEARNED_FORM,
    texture: str | None = None,
    part: int | None = None,
) -> Score:
    """Write a new tune in the style of some scores, with a shape that is learned from them.

    Parameters
    ----------
    scores : Score, path, or iterable of them
        The music to learn from.
    model, order, bars, meter, key, seed, temperature, max_copy, tempo_bpm, opening, form, texture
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
    recipe = Recipe(
        model,
        order,
        bars,
        meter,
        key,
        seed,
        temperature,
        max_copy,
        tempo_bpm,
        opening,
        form,
        texture,
    )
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
    repertoire.check_order(recipe.order)
    with reporting(progress) as advance:
        return _compose(repertoire, recipe, advance)


def _compose(repertoire: Repertoire, recipe: Recipe, advance: Progress) -> Tune:
    given = recipe.opening_score
    opening = None if given is None else Opening.of(given)
    key = Key.parse(recipe.key) if recipe.key else opening.key if opening else None
    if key is None and recipe.is_unaided:
        key = Key(0, repertoire.usual_mode)
    if key:
        repertoire = repertoire.for_mode(key.mode)
    required = _requirements(repertoire, recipe, key, opening)
    # The order has no part in this choice, so that moving it changes the notes and not the plan.
    template = choose_template(repertoire.templates, required, recipe.seed)
    key = key or template.grid.key
    grid = _grid(template, recipe, required, key)
    sources = repertoire.templates if recipe.is_unaided else [template]

    final = grid.key.tonic if required.ends_on_tonic or not template.has_cadence else None
    if opening:
        shift = -int(shift_to_c(key, np.median(opening.melody.pitch)))
        before = events_of(opening.melody, 0, opening.end(grid), shift)
        gap = Gap(grid, shift, grid.end, before, final=final)
    else:
        shift = sounding_shift(sources, repertoire.templates, key)
        if recipe.harmony == FOUR_PARTS:
            shift = for_a_soprano(sources, shift)
        gap = Gap(grid, shift, grid.end, final=final)

    plan = plan_for(repertoire, recipe, template, gap)
    random = np.random.default_rng([recipe.seed, recipe.order])
    events = fill(Sampler(repertoire, recipe, plan), random, advance)
    if events is None:
        raise MusiclibError(
            f"No tune was found that reaches its ending within a copy limit of {recipe.max_copy}; "
            "allow a longer copy, ask for fewer bars, or train on less music."
        )
    melody = Score.from_notes(
        [*(opening.melody.notes() if opening else []), *notes_of(events, gap.start, gap.shift)],
        title=f"Markov tune ({recipe.model}, order {recipe.order}, seed {recipe.seed})",
        meter=grid.meter,
        pickup_quarters=grid.pickup / TICKS_PER_QUARTER,
        key=key,
    )
    tempo = tempo_for(sources, grid.meter) if recipe.tempo_bpm is None else recipe.tempo_bpm
    melody = replace(melody, signature_sharps=key.sharps).at_tempo(tempo)
    return Tune(
        score=harmonized(melody, recipe),
        melody=melody,
        recipe=recipe,
        template=None if recipe.is_unaided else template.piece,
        repertoire=repertoire,
        events=events,
        plan=plan,
    )


def harmonized(melody: Score, recipe: Recipe) -> Score:
    """The melody with the other parts that the recipe asks for, if any."""
    if not recipe.harmony:
        return melody
    from musiclib.harmony.harmonizing import harmonize  # slow to import, and often not needed

    return harmonize(melody, texture=recipe.harmony).score


def _requirements(
    repertoire: Repertoire, recipe: Recipe, key: Key | None, opening: Opening | None
) -> Requirements:
    """What the recipe and the opening settle. The rest is the template's to decide."""
    meter = Meter.parse(recipe.meter) if recipe.meter else opening.meter if opening else None
    mode = key.mode if key else None
    if opening and key:
        meter = meter or repertoire.usual_meter
        centre = float(opening.melody.pitch.mean())
        centre += int(shift_to_c(key, centre))
        bars = opening.total_bars(meter, recipe.bars)
        return Requirements(meter, bars, mode, opening.pickup(meter), centre, ends_on_tonic=True)
    if recipe.is_unaided:
        meter = meter or repertoire.usual_meter
        return Requirements(meter, recipe.bars or DEFAULT_BARS, mode, pickup=0, ends_on_tonic=True)
    return Requirements(
        meter, recipe.bars, mode, ends_on_tonic=keeps_to_the_tonic(repertoire.templates)
    )


def _grid(template: Template, recipe: Recipe, required: Requirements, key: Key) -> Grid:
    own = template.grid
    meter = required.meter or own.meter
    bars = required.bars or len(recipe.form_labels) * phrase_bars(meter) or template.natural_bars
    if not (required.bars or recipe.has_form):
        bars = min(bars, _MOST_FORMLESS_BARS)
    pickup = own.pickup * (meter == own.meter) if required.pickup is None else required.pickup
    return Grid(meter, bars, key.mode, pickup)
