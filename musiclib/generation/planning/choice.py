"""Drawing the template for a new tune."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

import numpy as np

from musiclib.generation.planning.blend import MOST_BLENDED
from musiclib.generation.planning.templates import Template
from musiclib.score.model import Floats
from musiclib.score.theory import Meter, Mode

_GOLDEN_STEP = 0x9E3779B9  # 2³² over the golden ratio
_TONIC_RULE_EXCEPTIONS = 0.1  # of the pieces, and at least three, before the rule is dropped


def keeps_to_the_tonic(templates: Sequence[Template]) -> bool:
    """Whether nearly all of this music ends on its tonic, so that a new tune should."""
    exceptions = sum(
        each.has_cadence and not (each.ends_on_tonic or each.has_doubtful_key) for each in templates
    )
    return exceptions < max(3, _TONIC_RULE_EXCEPTIONS * len(templates))


@dataclass(frozen=True)
class Requirements:
    """What is already settled about a tune. Whatever is None is left to the template."""

    meter: Meter | None = None
    bars: int | None = None
    mode: Mode | None = None
    pickup: int | None = None
    mean_pitch: float | None = None
    ends_on_tonic: bool = False


def choose_template(templates: Sequence[Template], required: Requirements, seed: int) -> Template:
    """Draw a template. The more it would have to be changed, the less likely it is.

    Seeds go round by the golden ratio, so that a run of them seldom draws the same one twice.
    """
    costs = np.array([_cost(each, required) for each in templates])
    if required.bars is None:
        costs += _atypicality(templates)
    totals = np.cumsum(np.exp(costs.min() - costs))
    fraction = (seed * _GOLDEN_STEP % 2**32 + 0.5) / 2**32
    return templates[int(totals.searchsorted(fraction * totals[-1]))]


def _atypicality(templates: Sequence[Template]) -> Floats:
    """With the length left open, costs that favour a clear and typical example of the style."""
    usual_meter = mode(each.grid.meter for each in templates)
    usual_mode = mode(each.grid.mode for each in templates)
    usual_bars = np.median([each.natural_bars for each in templates])
    faults = [
        (
            not each.is_clear,
            each.grid.meter != usual_meter,
            each.grid.mode != usual_mode,
            each.natural_bars > 1.2 * usual_bars,
        )
        for each in templates
    ]
    return np.array(faults) @ [5.0, 1.5, 3.0, 1.5] * (len(templates) > MOST_BLENDED)


def _cost(template: Template, required: Requirements) -> float:
    """Minus the log of the template's weight."""
    grid = template.grid
    cost = 0.5 * (not template.is_whole) + 0.3 * min(template.final_rest, 3)
    cost += 30 * (required.mode not in (None, grid.mode))
    cost += 10 * (required.meter not in (None, grid.meter))
    cost += 4 * (required.pickup not in (None, grid.pickup))
    if not template.ends_on_tonic:
        cost += 6 if required.ends_on_tonic else 2 * (not template.has_cadence)
    if required.mean_pitch is not None:
        cost += 0.7 * abs(template.mean_pitch - required.mean_pitch)
    bars = required.bars or template.natural_bars
    if bars == grid.bars and template.is_whole:
        return cost
    if bars < grid.bars and template.closes_after(bars):
        return cost + 0.7
    return cost + 0.7 + abs(np.log2(grid.bars / bars)) * (3 if bars > grid.bars else 1)
