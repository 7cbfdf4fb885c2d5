"""Fitting the network's weights with PyTorch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from musiclib.models.line import TICKS_PER_QUARTER, Line
from musiclib.models.neural.inputs import (
    HEAD_WIDTH,
    OUTPUTS,
    WIDEST_INTERVAL,
    network_inputs,
    output_slots,
)
from musiclib.models.neural.network import CONTEXT_NOTES, HEADS, LAYERS, forward
from training.descent import Descent, muon

_STATE, _HIDDEN = HEADS * HEAD_WIDTH, 384  # widths
_BATCH_NOTES = 3072
_SORTED_TUNES = 2048  # this many are sorted by length, so that a batch needs no padding
_MATRIX_RATE, _OTHER_RATE, _WEIGHT_DECAY = 4e-3, 4e-3, 0.25
_WARM_UP_STEPS = 50
_DROPOUT = 0.2
_USUAL_NOTES = 60  # longer tunes, which are mostly dances with repeats, are drawn less often
_IGNORED = -100


@dataclass(frozen=True)
class Batch:
    """Tunes of one length: their ``Inputs``, their ``output_slots`` and each note's target."""

    features: torch.Tensor
    angles: torch.Tensor
    slots: torch.Tensor
    targets: torch.Tensor


def random_view(notes: Line, random: np.random.Generator) -> Line:
    """A tune as someone else might have written it down, or an excerpt from it."""
    if random.random() < 0.25:  # in longer or shorter note values
        scale = 2.0 if np.median(notes.length) < notes.beat_length[0] else 0.5
        onset = (scale * (notes.onset - notes.onset[0] + notes.position[0])).astype(np.int64)
        notes = replace(notes, onset=onset, length=(scale * notes.length).astype(np.int64))
        notes = _barred(notes, int(scale * notes.bar_length[0]))
    if random.random() < 0.2:  # with each note held until the next
        notes = replace(notes, length=np.append(np.diff(notes.onset), notes.length[-1]))
    if random.random() < 0.08:  # in even notes, as hymns are sung and as tunes are typed
        length = TICKS_PER_QUARTER * (1 + (notes.length > 2 * np.median(notes.length)))
        even = replace(notes, onset=np.cumsum(length) - length, length=length)
        first = 3 * TICKS_PER_QUARTER * (notes.position[0] > 0)
        beats = np.full(len(notes), TICKS_PER_QUARTER)
        notes = replace(even, position=np.full(len(notes), first), beat_length=beats)
        notes = _barred(notes, 4 * TICKS_PER_QUARTER)
    elif random.random() < 0.1:  # as a MIDI file with no meter
        notes = _barred(notes, 4 * TICKS_PER_QUARTER)
    if random.random() < (0.5 if len(notes) > 2 * _USUAL_NOTES else 0.15):
        notes = notes[int(random.integers(len(notes) // 2)) :]
    return notes[: int(random.integers(_USUAL_NOTES, CONTEXT_NOTES + _USUAL_NOTES))][:CONTEXT_NOTES]


def _barred(notes: Line, bar_length: int) -> Line:
    bar, position = np.divmod(notes.onset - notes.onset[0] + notes.position[0], bar_length)
    beat_length = notes.beat_length[0] if bar_length % notes.beat_length[0] == 0 else 48
    return replace(
        notes,
        bar=bar - (position[0] > 0),
        position=position,
        bar_length=np.full(len(notes), bar_length),
        beat_length=np.full(len(notes), beat_length),
    )


def _batch(tunes: Sequence[Line]) -> Batch:
    """The candidates are the intervals from the last note. A first note has no target."""
    rows = []
    for notes in tunes:
        last = np.append(0, notes.symbol[:-1])
        candidates = last[:, None] + np.arange(-WIDEST_INTERVAL, WIDEST_INTERVAL + 1)
        targets = np.clip(notes.symbol - last + WIDEST_INTERVAL, 0, 2 * WIDEST_INTERVAL)
        targets[0] = _IGNORED
        rows.append((*network_inputs(notes), output_slots(notes, candidates), targets))
    return Batch(*(torch.from_numpy(np.stack(each)) for each in zip(*rows, strict=True)))


def _batches(tunes: Sequence[Line], seed: int) -> Iterator[Batch]:
    """Random views of random tunes, without end. Each is cut to the shortest in its batch."""
    random = np.random.default_rng(seed)
    shares = np.array([min(1, _USUAL_NOTES / len(each)) for each in tunes])
    while True:
        drawn = random.choice(len(tunes), _SORTED_TUNES, p=shares / shares.sum())
        views = sorted((random_view(tunes[at], random) for at in drawn), key=len)
        groups: list[list[Line]] = [[]]
        for view in views:
            if groups[-1] and len(groups[-1]) * len(groups[-1][0]) >= _BATCH_NOTES:
                groups.append([])
            groups[-1].append(view)
        for at in random.permutation(len(groups)):
            notes = max(len(groups[at][0]) // 4 * 4, 4)  # few shapes, for torch's kernel cache
            yield _batch([each[:notes] for each in groups[at]])


class TorchOperations:
    """The network's ``Operations`` on one batch. Dropout's masks are cut from ``noise``."""

    def __init__(self, angles: torch.Tensor, dtype: torch.dtype, noise: torch.Tensor | None = None):
        angles = angles.movedim(-2, 0).unsqueeze(-3)
        signs = torch.tensor([-1, 1]).repeat_interleave(HEAD_WIDTH // 2)
        self._cos, self._sin = angles.cos().to(dtype), (signs * angles.sin()).to(dtype)
        self._noise = noise

    def normalize(self, state: torch.Tensor) -> torch.Tensor:
        return state * torch.rsqrt((state * state).mean(-1, keepdim=True) + 1e-6)

    def relu(self, hidden: torch.Tensor) -> torch.Tensor:
        return torch.relu(hidden)

    def dropout(self, update: torch.Tensor) -> torch.Tensor:
        if self._noise is None:
            return update
        start = int(torch.randint(len(self._noise) - update.numel(), ()))
        return update * self._noise[start : start + update.numel()].view(update.shape)

    def attend(
        self, layer: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor
    ) -> torch.Tensor:
        query, key = (
            each * cos + each.roll(HEAD_WIDTH // 2, -1) * sin
            for each, cos, sin in zip((query, key), self._cos, self._sin, strict=True)
        )
        # On a CPU, torch's own attention takes several times as long to give its gradient.
        later = torch.full((key.shape[-2],) * 2, -torch.inf, dtype=key.dtype).triu(1)
        return torch.softmax((query * HEAD_WIDTH**-0.5) @ key.mT + later, -1) @ value


def _initial_weights(features: int) -> dict[str, torch.Tensor]:
    shapes = {"input": (features, _STATE), "output": (_STATE, OUTPUTS)}
    for layer in range(LAYERS):
        shapes |= {f"{n}_{layer}": (_STATE, _STATE) for n in ("query", "key", "value", "merge")}
        shapes |= {f"up_{layer}": (_STATE, _HIDDEN), f"down_{layer}": (_HIDDEN, _STATE)}
    gains = {"input": 3.0, "output": 0.2, "merge": 0.3, "down": 0.3}
    return {
        name: (torch.randn(shape) * gains.get(name.split("_")[0], 1) / shape[0] ** 0.5)
        for name, shape in shapes.items()
    }


def fit(
    tunes: Sequence[Line], *, steps: int, seed: int = 0
) -> Iterator[tuple[float, dict[str, NDArray[np.float16]]]]:
    """Train on lines without rests. After each tenth, yield the mean bits and the weights."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    batches = _batches(tunes, seed)
    weights = _initial_weights(next(batches).features.shape[-1])
    weights = {name: each.requires_grad_() for name, each in weights.items()}
    ends = [weights["input"], weights["output"]]
    optimizers = [
        muon(
            [each for name, each in weights.items() if name not in ("input", "output")],
            _MATRIX_RATE,
            _WEIGHT_DECAY,
        ),
        torch.optim.AdamW(ends, _OTHER_RATE, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY / 3),
    ]
    descent = Descent(weights.values(), optimizers, warm_up_steps=_WARM_UP_STEPS, steps=steps)
    noise = ((torch.rand(16 * _BATCH_NOTES * _STATE) > _DROPOUT) / (1 - _DROPOUT)).bfloat16()
    losses = []
    for step, batch in zip(range(1, steps + 1), batches, strict=False):
        halves = {name: each.bfloat16() for name, each in weights.items()}
        operations = TorchOperations(batch.angles, torch.bfloat16, noise)
        outputs = forward(halves, batch.features.bfloat16(), operations).float()
        logits = outputs.gather(-1, batch.slots.flatten(2)).view(batch.slots.shape).sum(2)
        loss = functional.cross_entropy(
            logits.flatten(0, 1), batch.targets.flatten(), ignore_index=_IGNORED
        )
        descent.step(loss)
        losses.append(loss.item())
        if step * 10 // steps > (step - 1) * 10 // steps:
            arrays = {name: each.detach().half().numpy() for name, each in weights.items()}
            yield float(np.mean(losses) / np.log(2)), arrays
            losses = []
