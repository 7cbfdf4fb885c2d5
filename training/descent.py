"""Gradient descent, as every network of notes is trained: Muon for matrices, and Adam otherwise."""

from collections.abc import Collection, Mapping, Sequence

import torch


def muon(matrices: list[torch.Tensor], rate: float, weight_decay: float) -> torch.optim.Optimizer:
    """The optimizer for hidden matrices, with its rate on AdamW's scale."""
    return torch.optim.Muon(
        matrices, rate, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw"
    )


def muon_and_adam(
    weights: Mapping[str, torch.Tensor], matrix_rate: float, other_rate: float, weight_decay: float
) -> list[torch.optim.Optimizer]:
    """Muon for every matrix but "output", and Adam for the rest."""
    hidden = {name: each for name, each in weights.items() if each.ndim == 2 and name != "output"}
    others = [each for name, each in weights.items() if name not in hidden]
    return [
        muon([*hidden.values()], matrix_rate, weight_decay),
        torch.optim.Adam(others, other_rate),
    ]


class Descent:
    """Optimizers whose rates warm up, and then fall linearly to 0 over ``steps``."""

    def __init__(
        self,
        weights: Collection[torch.Tensor],
        optimizers: Sequence[torch.optim.Optimizer],
        *,
        warm_up_steps: int,
        steps: int,
    ) -> None:
        self.weights, self.optimizers = weights, optimizers
        self.schedules = [
            torch.optim.lr_scheduler.LambdaLR(
                each, lambda step: min((step + 1) / warm_up_steps, 1 - step / steps)
            )
            for each in optimizers
        ]

    def step(self, loss: torch.Tensor) -> None:
        """Move the weights down the loss's gradient, clipped to a norm of 1."""
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0)
        for optimizer, schedule in zip(self.optimizers, self.schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
