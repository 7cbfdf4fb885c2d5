"""Composing a tune from training music and a recipe."""

from dataclasses import replace

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.generation.draft import Draft
from musiclib.generation.frame import Frame
from musiclib.generation.opening import Opening, events_of, notes_of
from musiclib.generation.planning import Gap, sampler_for
from musiclib.generation.recipe import DEFAULT_BARS, DEFAULT_ORDER, DEFAULT_SEED, FOUR_PARTS, Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.search import fill
from musiclib.generation.shape.form import LEARNED_FORM
from musiclib.generation.shape.templates import (
    Template,
    Wishes,
    choose_template,
    keeps_to_the_tonic,
    tempo_for,
)
from musiclib.generation.tune import Tune
from musiclib.models.jobs import Progress, reporting
from musiclib.models.line import TICKS_PER_QUARTER, shift_to_c
from musiclib.models.registry import DEFAULT_MODEL
from musiclib.score.io.pieces import Music
from musiclib.score.model import Score
from musiclib.score.phrases import phrase_bars
from musiclib.score.theory import Key, Meter

_MOST_FORMLESS_BARS = 16  # unless more are asked for
_SOPRANO = (60, 81)
_CENTRES = (
    36,
    90,
)  # a tune's mean pitch stays within these, wherever its training music lies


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
    wishes = _wishes(repertoire, recipe, key, opening)
    # The order has no part in this choice, so that moving it changes the notes and not the plan.
    template = choose_template(repertoire.templates, wishes, recipe.seed)
    key = key or template.frame.key
    frame = _frame(template, recipe, wishes, key)
    lenders = repertoire.templates if recipe.is_unaided else [template]

    final = frame.key.tonic if wishes.ends_on_tonic or not template.has_cadence else None
    if opening:
        shift = -int(shift_to_c(key, np.median(opening.melody.pitch)))
        before = events_of(opening.melody, 0, opening.end(frame), shift)
        gap = Gap(frame, shift, frame.end, before, final=final)
    else:
        shift = _sounding_shift(lenders, repertoire.templates, key)
        if recipe.harmony == FOUR_PARTS:
            shift = _for_a_soprano(lenders, shift)
        gap = Gap(frame, shift, frame.end, final=final)

    sampler = sampler_for(repertoire, recipe, template, gap)
    random = np.random.default_rng([recipe.seed, recipe.order])
    draft = fill(sampler, Draft.of(gap.before), gap.stop, random, advance)
    if draft is None:
        raise MusiclibError(
            f"No tune was found that reaches its ending within a copy limit of {recipe.max_copy}; "
            "allow a longer copy, ask for fewer bars, or train on less music."
        )
    events = draft.events()
    melody = Score.from_notes(
        [*(opening.melody.notes() if opening else []), *notes_of(events, gap.start, gap.shift)],
        title=f"Markov tune ({recipe.model}, order {recipe.order}, seed {recipe.seed})",
        meter=frame.meter,
        pickup_quarters=frame.pickup / TICKS_PER_QUARTER,
        key=key,
    )
    tempo = tempo_for(lenders, frame.meter) if recipe.tempo_bpm is None else recipe.tempo_bpm
    melody = replace(melody, signature_sharps=key.sharps).at_tempo(tempo)
    return Tune(
        score=harmonized(melody, recipe),
        melody=melody,
        recipe=recipe,
        template=None if recipe.is_unaided else template.piece,
        repertoire=repertoire,
        events=events,
        gap=gap,
        sampler=sampler,
    )


def harmonized(melody: Score, recipe: Recipe) -> Score:
    """The melody with the other parts that the recipe asks for, if any."""
    if not recipe.harmony:
        return melody
    from musiclib.harmony.harmonizing import harmonize  # slow to import, and often not needed

    return harmonize(melody, texture=recipe.harmony).score


def _wishes(
    repertoire: Repertoire, recipe: Recipe, key: Key | None, opening: Opening | None
) -> Wishes:
    """What the recipe and the opening settle. The rest is the template's to decide."""
    meter = Meter.parse(recipe.meter) if recipe.meter else opening.meter if opening else None
    mode = key.mode if key else None
    if opening and key:
        meter = meter or repertoire.usual_meter
        centre = float(opening.melody.pitch.mean())
        centre += int(shift_to_c(key, centre))
        bars = opening.total_bars(meter, recipe.bars)
        return Wishes(meter, bars, mode, opening.pickup(meter), centre, ends_on_tonic=True)
    if recipe.is_unaided:
        meter = meter or repertoire.usual_meter
        return Wishes(meter, recipe.bars or DEFAULT_BARS, mode, pickup=0, ends_on_tonic=True)
    return Wishes(meter, recipe.bars, mode, ends_on_tonic=keeps_to_the_tonic(repertoire.templates))


def _frame(template: Template, recipe: Recipe, wishes: Wishes, key: Key) -> Frame:
    own = template.frame
    meter = wishes.meter or own.meter
    bars = wishes.bars or len(recipe.form_labels) * phrase_bars(meter) or template.natural_bars
    if not (wishes.bars or recipe.has_form):
        bars = min(bars, _MOST_FORMLESS_BARS)
    pickup = own.pickup * (meter == own.meter) if wishes.pickup is None else wishes.pickup
    return Frame(meter, bars, key.mode, pickup)


def _sounding_shift(lenders: list[Template], style: list[Template], key: Key) -> int:
    """The semitones from C up to ``key``, in an octave that suits the style.

    Every tune is put within half an octave of one centre, which is chosen so that the style's own
    pieces, moved to this key, would on average lie where they were written.
    """
    in_key = np.array([each.mean_pitch for each in style]) - key.semitones_to_c
    written = np.mean([each.mean_pitch + each.sounding_shift for each in style])
    centres = np.clip(written, *_CENTRES) + np.array([0, -1, 1, -2, 2, -3, 3])[:, None]
    moved = in_key + 12 * np.round((centres - in_key) / 12)
    centre = centres[np.abs(moved.mean(axis=1) - centres[0]).argmin(), 0]
    own = np.median([each.mean_pitch for each in lenders]) - key.semitones_to_c
    return 12 * round((centre - own) / 12) - key.semitones_to_c


def _for_a_soprano(lenders: list[Template], shift: int) -> int:
    """The shift, moved by octaves if that brings more of the notes within a soprano's range."""
    pitches = np.concatenate([each.events.pitches for each in lenders])

    def strain(moved: int) -> int:
        return int(np.abs(np.clip(pitches + moved, *_SOPRANO) - pitches - moved).sum())

    return min((shift + 12 * octaves for octaves in (0, 1, -1, 2)), key=strain)
