"""Adam for the CPU: torch's fused kernel, and one call for all gradients where fairseq loops over them."""

import ast
from collections.abc import Iterable
from typing import Any

import torch

import tstbt.nmt.repairs  # noqa: F401

# isort: split
from fairseq.optim import FairseqOptimizer, register_optimizer
from fairseq.optim.adam import FairseqAdamConfig

NAME = "fused_adam"


@register_optimizer(NAME, dataclass=FairseqAdamConfig)
class FusedAdam(FairseqOptimizer):
    """It wraps no `torch.optim` class, because making one imports torch's compiler, which takes seconds."""

    def __init__(self, cfg: Any, params: Iterable[torch.Tensor]) -> None:
        super().__init__(cfg)
        self._weights = list(params)
        self._groups = [{"params": self._weights, "lr": cfg.lr[0]}]
        beta1, beta2 = ast.literal_eval(cfg.adam_betas)
        self._options = {"beta1": beta1, "beta2": beta2, "eps": cfg.adam_eps, "weight_decay": cfg.weight_decay}
        self._state = {name: [torch.zeros_like(one) for one in self._weights] for name in ("mean", "square")}
        self._state["steps"] = [torch.zeros(()) for _ in self._weights]

    @property
    def param_groups(self) -> list[dict[str, Any]]:
        return self._groups

    def state_dict(self) -> dict[str, list[torch.Tensor]]:
        return self._state

    def load_state_dict(self, state: dict[str, list[torch.Tensor]]) -> None:
        self._state = state

    def _gradients(self) -> list[torch.Tensor]:
        return [weight.grad for weight in self._weights]

    def zero_grad(self) -> None:
        for weight in self._weights:
            weight.grad = None

    def multiply_grads(self, factor: float) -> None:
        torch._foreach_mul_(self._gradients(), factor)

    def clip_grad_norm(self, max_norm: float, aggregate_norm_fn: Any = None) -> torch.Tensor:
        """We never clip. The trainer needs the norm to notice divergence."""
        return torch.nn.utils.get_total_norm(self._gradients(), foreach=True)

    @torch.no_grad()
    def step(self) -> None:
        means, squares, steps = self._state.values()
        torch._foreach_add_(steps, 1)
        torch._fused_adamw_(
            self._weights,
            self._gradients(),
            means,
            squares,
            [],
            steps,
            lr=self.get_lr(),
            amsgrad=False,
            maximize=False,
            **self._options,
        )
