"""Faster CPU kernels for fairseq's Transformer. They compute the same functions as the ones they replace."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tstbt import hardware

_LOSS_ROWS = 512


def has_bf16() -> bool:
    return bool(torch.cpu._is_avx512_bf16_supported())


def tune_process(threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    hardware.keep_freed_memory()


def dropout(module: Any, x: Tensor, inplace: bool = False) -> Tensor:
    """Draws 16 random bits for each element, in bulk, where torch draws one double at a time."""
    if not (module.training and module.p):
        return x
    # Seeded from torch's generator, which fairseq seeds for each update.
    words = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-x.numel() // 4))
    kept = words.view(np.uint16)[: x.numel()] >= round(module.p * 2**16)
    # In float32, like the residual stream that the result joins.
    return x * torch.from_numpy(kept.view(np.uint8)).view(x.shape).float().mul_(1 / (1 - module.p))


def contiguous_input(_: Any, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """The embeddings arrive transposed, and each later sum and normalisation would inherit that layout."""
    return arguments[0].contiguous(), *arguments[1:]


def attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, key_padding_mask: Tensor | None = None, **options: Any
) -> tuple[Tensor, None]:
    """One product for all projections of an input, and no attention weights kept. For training only."""

    def heads(x: Tensor, *layers: Any) -> tuple[Tensor, ...]:
        weight, bias = torch.cat([layer.weight for layer in layers]), torch.cat([layer.bias for layer in layers])
        projected = functional.linear(x, weight, bias).view(*x.shape[:2], len(layers), module.num_heads, -1)
        return projected.permute(2, 1, 3, 0, 4).contiguous().unbind()

    if module.self_attention:
        q, k, v = heads(query, module.q_proj, module.k_proj, module.v_proj)
    else:
        (q,), (k, v) = heads(query, module.q_proj), heads(key, module.k_proj, module.v_proj)
    # Queries are the last axis, because softmax over a short last axis cannot use the vector units.
    scores = (k @ q.transpose(2, 3)).float().mul_(module.scaling)
    if options.get("attn_mask") is not None:
        # Padding comes last, so the causal mask already hides it from every real position.
        scores += options["attn_mask"].T.contiguous()
    elif key_padding_mask is not None:
        scores += torch.where(key_padding_mask, -torch.inf, 0)[:, None, :, None]
    mixed = scores.softmax(2).to(v.dtype).transpose(2, 3) @ v
    return module.out_proj(mixed.permute(2, 0, 1, 3).reshape(query.shape)), None


class ProjectedLoss(torch.autograd.Function):
    """Output projection, label-smoothed loss and both gradients, a few rows at a time so that logits stay in cache."""

    @staticmethod
    def forward(
        context: Any, features: Tensor, weight: Tensor, target: Tensor, smoothing: float, dtype: torch.dtype
    ) -> tuple[Tensor, Tensor]:
        size = len(weight)
        other = smoothing / (size - 1)
        own = 1 - smoothing - other
        hidden, table = features.to(dtype), weight.to(dtype)
        by_features, by_weight = torch.empty_like(features), torch.zeros_like(weight)
        chosen, probability = torch.empty(2, len(target))
        for start in range(0, len(target), _LOSS_ROWS):
            rows = slice(start, start + _LOSS_ROWS)
            # Indexing, because gather and scatter first convert a whole bf16 matrix to float32.
            index = torch.arange(len(target[rows])), target[rows]
            logits = hidden[rows] @ table.T
            gradient = logits.softmax(1)
            chosen[rows], probability[rows] = logits[index], gradient[index]
            gradient[index] = (probability[rows] - own).to(dtype)
            by_features[rows] = gradient @ table
            by_weight += gradient.T @ hidden[rows]
        # The uniform part of the smoothed target is linear, so it never needs the full matrix.
        weight_sum, feature_sum = weight.sum(0), features.sum(0)
        context.save_for_backward(by_features - other * weight_sum, by_weight - other * feature_sum)
        nll = -probability.clamp_min(1e-37).log().sum()
        uniform = size * (chosen.sum() + nll) - feature_sum @ weight_sum
        context.mark_non_differentiable(nll)
        return own * nll + other * uniform, nll

    @staticmethod
    def backward(context: Any, scale: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        by_features, by_weight = context.saved_tensors
        return by_features * scale, by_weight * scale, None, None, None
