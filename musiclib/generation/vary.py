"""Writing some bars of a tune anew, so that they lead into what follows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.generation.events import NO_EVENTS, Events, events_of, notes_of
from musiclib.generation.grid import Grid
from musiclib.generation.opening import Opening
from musiclib.generation.planning.choice import Requirements, choose_template
from musiclib.generation.planning.gap import Gap
from musiclib.generation.planning.planner import plan_for
from musiclib.generation.recipe import DEFAULT_ORDER, DEFAULT_SEED, MAX_BARS, Recipe
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.sampling.sampler import Sampler
from musiclib.generation.sampling.search import fill
from musiclib.models.line import TICKS_PER_QUARTER, shift_to_c, to_ticks
from musiclib.models.registry import DEFAULT_MODEL
from musiclib.progress import Progress, reporting
from musiclib.score.melody import melody
from musiclib.score.model import EPSILON_QUARTERS, Score
from musiclib.score.theory import Key, Meter

_CONTEXT_BARS = 32  # on each side of the new bars
_MOST_DRAFTS, _DRAFTED_BARS = 8, 16  # a longer stretch gets fewer drafts to choose among
_FOLLOWING_NOTES = 3
_FINISHED_BARS = 8  # a tune this long keeps its last pitch class; a shorter one gets the tonic


@dataclass(frozen=True)
class _Stretch:
    """Bars in one meter, in quarters. Evenly spaced barlines go back to ``first_downbeat``."""

    start: float
    stop: float
    meter: Meter
    first_downbeat: float


def vary(
    repertoire: Repertoire,
    tune: Score,
    bars: range | str,
    *,
    model: str = DEFAULT_MODEL,
    order: int = DEFAULT_ORDER,
    seed: int = DEFAULT_SEED,
    temperature: float = 1.0,
    max_copy: int | None = None,
    progress: Progress | None = None,
) -> Score:
    """Write some bars of a tune anew, and keep the rest.

    Parameters
    ----------
    repertoire : Repertoire
        The style of the new bars.
    tune : Score
        If it has several voices, only its melody changes.
    bars : range or str
        ``"3-4"`` or ``range(3, 5)``, numbered as in print: a pickup is bar 0. Empty bars are
        filled, and bars past the end continue the tune and close it.
    model, order, seed, temperature, max_copy
        As in ``Recipe``.
    progress : callable, optional
        Called many times a second with the fraction done. An exception from it stops the job.

    Returns
    -------
    Score
        In the tune's key and meter. A note that is tied across the edge of those bars stays whole.

    Examples
    --------
    >>> from musiclib import builtin_set, parse_notes
    >>> tune = parse_notes("C4 D E F | G:4 | A G F D | C:4")
    >>> varied = vary(Repertoire(builtin_set("nursery")), tune, "2-3")
    >>> varied.notes()[:4] == tune.notes()[:4], varied.notes()[-1]
    (True, (12.0, 4.0, 60))
    """
    recipe = Recipe(model, order, seed=seed, temperature=temperature, max_copy=max_copy)
    repertoire.check_order(order)
    key = Opening.of(tune).key if len(tune) else tune.key
    tune = replace(tune, known_key=key)
    stretches = list(_stretches(tune, parse_bars(bars)))
    with reporting(progress) as advance:
        for done, stretch in enumerate(stretches):

            def report(fraction: float, done: int = done) -> None:
                advance((done + fraction) / len(stretches))

            tune = _rewritten(repertoire.for_mode(key.mode), tune, stretch, recipe, report)
    return tune


def parse_bars(bars: range | str) -> range:
    """The bars that text such as ``3-4`` or ``7`` names. A range is checked and returned.

    >>> parse_bars("3-4")
    range(3, 5)
    """
    if isinstance(bars, str):
        match = re.fullmatch(r"\s*(\d{1,6})\s*(?:[-–]\s*(\d{1,6})\s*)?", bars, re.ASCII)
        bars = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not bars or bars.start < 0 or bars.step != 1:
        raise MusiclibError("Name the bars to write like 3 or 3-4, with the lower number first.")
    if len(bars) > MAX_BARS:
        raise MusiclibError(f"At most {MAX_BARS} bars can be written at once.")
    return bars


def _stretches(tune: Score, bars: range) -> Iterator[_Stretch]:
    """The bars' times, divided where the meter changes. The last meter goes on past the end."""
    first_number = 0 if tune.pickup_quarters else 1
    if bars.start < first_number:
        raise MusiclibError("This tune has no pickup, so its bars start at 1.")
    last_run = tune.bar_runs[-1]
    starts = tune.bar_starts_quarters()
    starts = starts[starts < last_run.downbeat_quarters - EPSILON_QUARTERS]
    more = max(bars.stop + 1 - first_number - len(starts), 1)
    if bars.start > len(tune.bar_starts_quarters()) + MAX_BARS:
        raise MusiclibError(f"Bar {bars.start} lies too far past the end of the tune.")
    starts = np.append(
        starts, last_run.downbeat_quarters + last_run.meter.bar_quarters * np.arange(more)
    )
    downbeats = [each.downbeat_quarters - EPSILON_QUARTERS for each in tune.bar_runs]
    runs = np.searchsorted(downbeats, starts, "right") - 1
    indices = range(bars.start - first_number, bars.stop - first_number)
    for number, group in groupby(indices, runs.__getitem__):
        own, run = list(group), tune.bar_runs[number]
        start, stop = max(float(starts[own[0]]), 0.0), float(starts[own[-1] + 1])
        if own[-1] == indices[-1] and stop > tune.length_quarters + EPSILON_QUARTERS:
            # The tune ends here, so its pickup is taken from this bar.
            short = stop - tune.pickup_quarters % run.meter.bar_quarters
            stop = max(short, tune.length_quarters) if short > start else stop
        yield _Stretch(start, stop, run.meter, run.downbeat_quarters)


def _rewritten(
    repertoire: Repertoire, tune: Score, stretch: _Stretch, recipe: Recipe, advance: Progress
) -> Score:
    line = melody(tune) if len(tune) else tune
    stretch = _between_tied_notes(line, stretch)
    if stretch.stop - stretch.start < 1 / TICKS_PER_QUARTER:
        return tune
    is_old = (line.onset_quarters > stretch.start - EPSILON_QUARTERS) & (
        line.onset_quarters < stretch.stop - EPSILON_QUARTERS
    )
    origin, gap, old = _gap(line, is_old, stretch)
    given = gap.given_pitches
    required = Requirements(
        stretch.meter,
        gap.grid.bars,
        gap.grid.mode,
        gap.grid.pickup,
        float(given.mean()) if len(given) else None,
        ends_on_tonic=True,
    )
    random = np.random.default_rng([recipe.seed, recipe.order])
    template = choose_template(repertoire.templates, required, recipe.seed)
    sampler = Sampler(repertoire, recipe, plan_for(repertoire, recipe, template, gap))
    events = _best_draft(sampler, gap, old, random, advance)
    new = Score.from_notes(
        (origin + onset, length, pitch)
        for onset, length, pitch in notes_of(events, gap.start, gap.shift)
    )
    return _replaced(tune, line.select(is_old), new)


def _between_tied_notes(line: Score, stretch: _Stretch) -> _Stretch:
    """The stretch without the notes that are tied into or out of it, unless they are all of it."""
    onsets, ends = line.onset_quarters + EPSILON_QUARTERS, line.end_quarters - EPSILON_QUARTERS
    start = line.end_quarters[onsets < stretch.start].max(initial=stretch.start)
    tied_out = (onsets < stretch.stop) & (ends > stretch.stop) & (onsets > start + 1e-3)
    stop = line.onset_quarters[tied_out].min(initial=stretch.stop)
    return replace(stretch, start=float(start), stop=float(stop))


def _gap(line: Score, is_old: np.ndarray, stretch: _Stretch) -> tuple[float, Gap, Events]:
    """The time in quarters at which the grid starts, the gap in it, and what that held before."""
    bar_quarters, key = stretch.meter.bar_quarters, line.key
    origin = max(stretch.first_downbeat, 0.0)
    distant_bars = (stretch.start - origin) // (_CONTEXT_BARS * bar_quarters) - 1
    origin += max(distant_bars, 0) * _CONTEXT_BARS * bar_quarters
    start = int(np.ceil((stretch.start - origin) * TICKS_PER_QUARTER - 1e-3))
    stop = max(int((stretch.stop - origin) * TICKS_PER_QUARTER + 1e-3), start + 1)
    bar = int(to_ticks(bar_quarters))
    shift = -int(shift_to_c(key, np.median(line.pitch) if len(line) else 67))
    kept = line.select(~is_old)
    is_followed = len(kept) and kept.onset_quarters[-1] > stretch.start - EPSILON_QUARTERS
    end = int(to_ticks(line.length_quarters - origin)) if is_followed else stop
    end = max(min(end, stop + _CONTEXT_BARS * bar), stop)
    pickup = int(to_ticks(stretch.first_downbeat - origin) % bar)
    grid = Grid(stretch.meter, -(-end // bar), key.mode, pickup)

    after = events_of(kept, origin + stop / TICKS_PER_QUARTER, end - stop, shift)
    old = events_of(line, origin, stop, shift)
    gap = Gap(
        grid,
        shift,
        stop,
        events_of(kept, origin, start, shift),
        after if len(after.notes) else NO_EVENTS,
        _final_class(line, key, is_old, shift),
        anew=bool(is_old.any() or is_followed),
        pauses=_pauses(old, start, grid) if is_followed else (),
    )
    return origin, gap, old


def _pauses(old: Events, start: int, grid: Grid) -> tuple[tuple[int, int], ...]:
    """The long notes that end the old phrases, so that the new ones breathe in the same places."""
    if not len(old.notes):
        return ()
    onset, length = old.note_onsets, old.length[old.notes]
    is_long = length >= max(2 * np.median(length), grid.beat)
    ends_two_bars = (onset + length) % (2 * grid.bar) == 0
    kept = (onset > start) & is_long & ends_two_bars
    return tuple(zip(onset[kept].tolist(), (onset + length)[kept].tolist(), strict=True))


def _final_class(line: Score, key: Key, is_old: np.ndarray, shift: int) -> int:
    is_finished = line.length_quarters >= _FINISHED_BARS * line.meter.bar_quarters
    return (int(line.pitch[-1] if is_finished and is_old[-1] else key.tonic) - shift) % 12


def _best_draft(
    sampler: Sampler, gap: Gap, old: Events, random: np.random.Generator, advance: Progress
) -> Events:
    """One of several drafts, drawn by the model's probability of the notes that follow it.

    The sampler looks ahead with a first-order chain. This resampling lets the whole model judge.
    """
    bars = -(-(gap.stop - gap.start) // gap.grid.bar)
    wanted = int(np.clip(_DRAFTED_BARS // bars, 1, _MOST_DRAFTS)) if len(gap.after) else 1
    drafts: list[Events] = []
    for _ in range(wanted + _MOST_DRAFTS):
        found = fill(sampler, random, lambda f: advance((len(drafts) + f) / wanted))
        if found is None:
            raise MusiclibError("No bars were found that fit within the copy limit; raise it.")
        events = found
        if notes_of(events, gap.start, 0) != notes_of(old, gap.start, 0):
            drafts.append(events)
        if len(drafts) == wanted:
            break
    if len(drafts) < 2:
        return drafts[0] if drafts else events
    fits = np.array([_log_probability(sampler, each, gap.after) for each in drafts])
    return drafts[int(np.argmax(fits + random.gumbel(size=len(fits))))]


def _log_probability(sampler: Sampler, draft: Events, after: Events) -> float:
    """The model's log probability of the first pitches ``after`` a draft."""
    count = after.notes[:_FOLLOWING_NOTES][-1] + 1
    symbols = np.append(draft.symbol, after.symbol[:count])
    onsets = np.append(draft.onset, draft.end + after.onset[:count])
    line = sampler.plan.grid.line(symbols, onsets, int(onsets[-1] + after.length[count - 1]))
    alphabet = np.union1d(sampler.fitted.symbols, line.note_symbols)
    rows = sampler.fitted.model.predict_symbols(
        line, order=sampler.predictor.order, alphabet=alphabet, first=len(draft)
    )
    pitches = alphabet.searchsorted(after.pitches[:_FOLLOWING_NOTES])
    return float(np.log(rows[np.arange(len(rows)), pitches]).sum())


def _replaced(tune: Score, old: Score, new: Score) -> Score:
    """The score with new notes in place of old ones, in their part and as loud."""
    places = zip(tune.onset_quarters.round(6).tolist(), tune.pitch.tolist(), strict=True)
    index = {place: at for at, place in reversed(list(enumerate(places)))}
    olds = zip(old.onset_quarters.round(6).tolist(), old.pitch.tolist(), strict=True)
    gone = [index[each] for each in olds if each in index]
    like = gone or slice(None)
    added = new.columns()
    if len(tune):
        added["part"] = np.full(len(new), np.bincount(tune.part[gone], minlength=1).argmax())
        added["velocity"] = np.full(len(new), np.median(tune.velocity[like]))
    columns: dict = {
        name: np.append(np.delete(each, gone), added[name]) for name, each in tune.columns().items()
    }
    return replace(tune, **columns)
