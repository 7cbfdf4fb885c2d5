"""Having some bars of the tune written anew, in a few takes to choose between."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from musiclib.errors import MusiclibError
from musiclib.generation.repertoire import Repertoire
from musiclib.generation.vary import vary
from musiclib.score.model import Score
from musiclib.ui import widgets
from musiclib.ui.compose.link import TAKES, ComposeLink
from musiclib.ui.compose.sketch import Sketch, notes_of
from musiclib.ui.learning import SharedRepertoire, learn
from musiclib.ui.page import NoResultError, heavy, remember
from musiclib.ui.training import TrainingSet

_CONTINUED_BARS = 4
_QUICK_BARS = 16  # so many, from built-in music, need no place in the queue
_TRIES = 4  # for a take that differs from those before it


def bars_to_continue(sketch: Sketch) -> range:
    """The empty bars at the end of the grid, or else some more."""
    first = sketch.bar_at(sketch.notes[-1].end - 1) + 1 if sketch.notes else 1
    last = sketch.bars if first <= sketch.bars else sketch.bars + _CONTINUED_BARS
    return range(first, min(last, sketch.most_bars) + 1)


def _bars_to_vary(link: ComposeLink) -> tuple[str, range]:
    """A verb, and the selected bars; or else the tune's first gap, or its last two bars."""
    sketch = link.sketch
    used = {
        bar
        for note in sketch.notes
        for bar in range(sketch.bar_at(note.onset), sketch.bar_at(note.end - 1) + 1)
    }
    last = max(used, default=2)
    if not (bars := link.selection):
        gap = next((bar for bar in range(1, last) if bar not in used), None) if used else None
        after = min(each for each in used if each > gap) if gap else last + 1
        bars = range(gap or max(1, last - 1), min(after, sketch.bars + 1)) or range(1, 2)
    return "Vary" if used.intersection(bars) else "Fill", bars


def choose_takes(link: ComposeLink) -> None:
    """Buttons that ask for new bars; or while takes are on offer, the choice between them."""
    if link.original.value and (offered := link.bars.value):
        widgets.segmented_control(link.take, "Take", label_visibility="collapsed")
        st.button("More", icon=":material/casino:", on_click=link.offer_takes, args=[offered])
        st.button("Keep", icon=":material/check:", type="primary", on_click=_keep, args=[link])
        return
    # A press is answered after any edit that came with it, so it is not a callback.
    if widgets.pressed(
        "Continue", icon=":material/east:", disabled=not bars_to_continue(link.sketch)
    ):
        _offer(link, bars_to_continue(link.sketch))
    verb, bars = _bars_to_vary(link)
    named = f"bars {bars[0]}–{bars[-1]}" if len(bars) > 1 else f"bar {bars[0]}"
    if widgets.pressed(f"{verb} {named}", key="vary", icon=":material/auto_fix_high:"):
        _offer(link, bars)


def _offer(link: ComposeLink, bars: range) -> None:
    link.offer_takes(bars)
    st.rerun()


def _keep(link: ComposeLink) -> None:
    link.close_takes()
    link.bars.value = None


def write_take(link: ComposeLink, training: TrainingSet) -> None:
    """Put the take that is asked for into the tune, and play it from a bar before."""
    original, bars = link.original.value, link.bars.value
    if not (link.wants_take and original and bars):
        return
    with suppress(NoResultError):
        try:
            takes = _takes(link, learn(training), original, bars)
        except MusiclibError:
            link.wants_take = False
            raise
        link.tune.set(takes[link.take.value])
        link.play_from(original.bar_start(bars.start - 1))
    link.wants_take = False


def _takes(
    link: ComposeLink, repertoire: Repertoire, original: Sketch, bars: range
) -> list[Sketch]:
    """The original, and its takes up to the chosen one. Each is written when first asked for."""
    settings: dict = {each.name: each.value for each in (link.model, link.order, link.temperature)}
    key = repertoire, original, bars, link.seed.value, tuple(settings.values())
    takes = remember("compose-takes", key, lambda: [original])
    is_quick = isinstance(repertoire, SharedRepertoire) and len(bars) <= _QUICK_BARS
    while len(takes) <= link.take.value:
        first_seed = _TRIES * (TAKES * link.seed.value + len(takes))
        with heavy("Composing…", unless=is_quick) as progress:
            for seed in range(first_seed, first_seed + _TRIES):
                score = vary(
                    repertoire, original.score(), bars, seed=seed, progress=progress, **settings
                )
                take = _with_bars_of(score, original, bars)
                if all(_sound(take) != _sound(each) for each in takes):
                    break
        takes.append(take)
    return takes


def _sound(sketch: Sketch) -> list[tuple[int, ...]]:
    return [note[:3] for note in sketch.notes]


def _with_bars_of(score: Score, original: Sketch, bars: range) -> Sketch:
    """The score's notes, of which those that start in these bars are the model's."""
    inside = range(original.bar_start(bars.start), original.bar_start(bars.stop))
    authors = {note.onset: note.is_models for note in original.notes if note.onset not in inside}
    notes = (note._replace(is_models=authors.get(note.onset, 1)) for note in notes_of(score))
    pins = tuple(pin for pin in original.pins if pin[0] not in inside)
    return replace(original, pins=pins).holding(notes)
