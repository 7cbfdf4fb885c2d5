"""Why this note? What the model knew, and what it expected, at one column of a tune."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from musiclib.markov.compose import Tune
from musiclib.markov.counts import Followers, blend
from musiclib.markov.line import TICKS_PER_QUARTER, Line
from musiclib.markov.panel import ESCAPE, PITCH_PANEL
from musiclib.markov.plain import START
from musiclib.markov.predictors import Listener, PlainPredictor, column_symbols
from musiclib.score.image.columns import REST, as_fraction
from musiclib.score.model import Floats, Ints

_SHOWN = 8


@dataclass(frozen=True)
class Order:
    """A context, how often the training music has it, and how often the tune's note came next.

    ``share`` is the part of the odds that this order decides.
    """

    order: int
    context: tuple[str, ...]
    heard: int
    followed: int
    share: float


@dataclass(frozen=True)
class Candidate:
    """A choice's odds from the model alone, and after the rules and the temperature."""

    name: str
    model_odds: float
    drawn_odds: float
    chosen: bool


@dataclass(frozen=True)
class Voter:
    """A viewpoint's memory, its own odds for the note, and how far it favoured it in the mix."""

    viewpoint: str
    memory: str
    odds: float
    push: float


@dataclass(frozen=True)
class Explanation:
    """One column. Its length is drawn first, and then its sound, unless it is a rest.

    ``orders`` run from the longest context down; for the viewpoint model they are those of its
    pitch viewpoint. ``sources`` counts, by title, where the longest context that led to this
    note, that of ``source_order``, did so.
    """

    name: str
    lengths: list[Candidate]
    sounds: list[Candidate]
    orders: list[Order]
    source_order: int
    sources: list[tuple[str, int]]
    voters: list[Voter]


def explain(tune: Tune, column: int) -> Explanation:
    """How a column of the tune's song image was chosen. It must come after any opening."""
    sampler, draft = tune.sampler, tune.line[: column + 1]
    predictor, recipe, sound = sampler.predictor, sampler.recipe, int(draft.sound[-1])
    lines = tune.repertoire.lines(recipe.model, draft.key.mode)
    sounds = []
    if sound != REST:
        own, drawn = sampler.sound_odds(draft)
        sounds = [
            Candidate(sampler.rules.name(at), float(own[at]), float(drawn[at]), at == sound)
            for at in _likeliest(own, drawn, sound)
        ]

    orders, voters, found = [], [], []
    if isinstance(predictor, PlainPredictor):
        names = [_column_name(tune, at) for at in range(column)]
        symbols = column_symbols(draft)
        followers = predictor.followers(draft, recipe.order)
        orders = _orders(followers, predictor.escapes(recipe.order), names, symbols[-1])
        found = _find(symbols, [column_symbols(each) for each in lines], recipe.order)
    elif sound != REST:
        piece = PITCH_PANEL.evidence(draft)
        last = slice(len(piece) - 1, len(piece))
        followers = PITCH_PANEL.long_term(predictor.pitch.table, piece, last, recipe.order)
        names = [sampler.rules.name(each) for each in piece.outcome[:-1].tolist()]
        orders = _orders(followers, np.array(ESCAPE), names, sound)
        voters = _voters(predictor.pitch, draft, recipe.order)
        found = _find(piece.outcome, [each.without_rests().sound for each in lines], recipe.order)

    sources = Counter(tune.repertoire.title(each) for each in found[-1]) if found else Counter()
    return Explanation(
        _column_name(tune, column),
        _length_candidates(tune, draft),
        sounds,
        orders,
        max(len(found) - 1, 0),
        sources.most_common(),
        voters,
    )


def _quarters(ticks: int) -> str:
    return str(as_fraction(ticks / TICKS_PER_QUARTER))


def _column_name(tune: Tune, column: int) -> str:
    """A column as it would be typed: ``G4:1/2`` is half a quarter note of G4."""
    sound = int(tune.line.sound[column])
    name = "rest" if sound == REST else tune.sampler.rules.name(sound)
    return f"{name}:{_quarters(tune.line.length[column])}"


def _likeliest(own: Floats, drawn: Floats, chosen: int) -> list[int]:
    """The chosen one and the likeliest others, likeliest first."""
    odds = np.maximum(own, drawn)
    others = [at for at in np.argsort(-odds)[:_SHOWN].tolist() if odds[at] >= 0.005]
    return sorted({chosen, *others}, key=lambda at: (-drawn[at], -own[at]))


def _length_candidates(tune: Tune, draft: Line) -> list[Candidate]:
    own = tune.sampler.predictor.rhythm_odds(draft, tune.sampler.recipe.order)
    lengths, odds = tune.sampler.rhythm_odds(draft)
    drawn = np.zeros_like(own)
    drawn[lengths] = odds
    own, drawn = own.ravel() / (own.sum() or 1), drawn.ravel()
    chosen = int(2 * draft.length[-1] + (draft.sound[-1] == REST))
    return [
        Candidate(
            _quarters(at // 2) + " rest" * (at % 2), float(own[at]), float(drawn[at]), at == chosen
        )
        for at in _likeliest(own, drawn, chosen)
    ]


def _orders(followers: Followers, escape: Floats, names: list[str], came: int) -> list[Order]:
    """The first model's back-off, after the columns of these names."""
    blended = blend(followers, escape)
    hits = followers.count * (followers.symbol == came)
    followed = np.bincount(followers.context, hits, blended.heard.size).reshape(followers.shape)
    names = ["start", *names]
    return [
        Order(
            order,
            tuple(names[len(names) - order :]),
            int(blended.heard[order, 0, 0]),
            int(followed[order, 0, 0]),
            float(blended.share[order, 0, 0]),
        )
        for order in reversed(range(min(followers.shape[0], len(names) + 1)))
    ]


def _find(tune: Ints, pieces: Sequence[Ints], order: int) -> list[list[int]]:
    """For each order whose context led to the tune's last symbol, the piece of each such time."""
    heard = np.concatenate([np.append(START, each) for each in pieces])
    ends = np.cumsum([len(each) + 1 for each in pieces])
    places = np.arange(len(heard))
    found = []
    for lag, symbol in enumerate(np.append(START, tune)[::-1][: order + 1].tolist()):
        places = places[heard[places - lag] == symbol]
        if not len(places):
            break
        found.append(ends.searchsorted(places, side="right").tolist())
    return found


def _voters(listener: Listener, draft: Line, order: int) -> list[Voter]:
    """The memories that did most to raise the note's odds above its rivals'."""
    alphabet, opinions = listener.consult(draft, order)
    if draft.sound[-1] not in alphabet:
        return []
    log_odds = opinions.log_odds[0]
    own = log_odds[:, alphabet.searchsorted(draft.sound[-1])]
    pushes = listener.mixer.memory_weights(opinions)[0] * (own - log_odds.mean(axis=1))
    memories = [
        (viewpoint.name, memory)
        for memory in ("training music", "this tune")
        for viewpoint in PITCH_PANEL.viewpoints
    ]
    return [
        Voter(
            memories[at][0],
            memories[at][1],
            float(np.exp(own[at])) / len(alphabet),
            float(pushes[at]),
        )
        for at in np.argsort(-pushes)[:5].tolist()
    ]
