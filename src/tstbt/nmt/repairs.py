"""Import this before fairseq: release 0.12.2 needs three repairs on current Python and torch."""

import argparse
import dataclasses
import importlib
import sys
import warnings
from typing import Any

import torch

from tstbt.nmt.installation import require_fairseq

_UNTRAINED_COPIES = [
    f"{layer}_{kind}" for layer in ("in_proj", "out_proj", "fc1", "fc2") for kind in ("weight", "bias")
]


def _import_with_mutable_defaults() -> None:
    """Python 3.11 refuses a dataclass default that cannot be hashed, and fairseq's configs are full of them."""
    importlib.import_module("hydra.experimental")
    strict = dataclasses.dataclass

    def tolerant(cls: Any = None, /, **options: Any) -> Any:
        if cls is None:
            return lambda later: tolerant(later, **options)
        made = strict(cls, **options)
        if made.__module__.startswith("fairseq") and made.__hash__ is None:
            made.__hash__ = object.__hash__
        return made

    dataclasses.dataclass = tolerant
    try:
        importlib.import_module("fairseq")
    finally:
        for module in list(sys.modules.values()):
            if getattr(module, "__dict__", {}).get("dataclass") is tolerant:
                module.__dict__["dataclass"] = strict


def _remove_better_transformer() -> None:
    """That path crashes post-norm models on padded batches and keeps a dead copy of each encoder weight."""
    from fairseq.modules.transformer_layer import TransformerEncoderLayerBase as Layer

    build = Layer.__init__

    def build_without_copies(layer: Any, *arguments: Any, **options: Any) -> None:
        build(layer, *arguments, **options)
        for name in _UNTRAINED_COPIES:
            delattr(layer, name)
        layer.can_use_fastpath = False

    def load_without_copies(layer: Any, state: dict[str, Any], prefix: str, *arguments: Any) -> None:
        for name in _UNTRAINED_COPIES:
            state.pop(prefix + name, None)
        torch.nn.Module._load_from_state_dict(layer, state, prefix, *arguments)

    Layer.__init__, Layer._load_from_state_dict = build_without_copies, load_without_copies


require_fairseq()
warnings.filterwarnings("ignore", module=r"(hydra|fairseq)\b")
_import_with_mutable_defaults()
_remove_better_transformer()
# Checkpoints hold their options in a Namespace. Allowing just that keeps `weights_only` loading safe.
torch.serialization.add_safe_globals([argparse.Namespace])
