"""Training state that survives a kill, and loads without running pickled code."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from tstbt import progress
from tstbt.errors import ModelError
from tstbt.files import replacing

Weights = dict[str, torch.Tensor]
_NEWEST_FIRST = ("last.pt", "previous.pt")


@dataclass
class History:
    """All that the stopping rule and the choice of checkpoint need, so that both survive a resume."""

    epoch: int = 0
    batch: int = 0
    curve: list[dict[str, float]] = field(default_factory=list)
    best: dict[int, Weights] = field(default_factory=dict)


def load_tensors(path: Path) -> Any:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise ModelError(f"{path} is damaged, or holds pickled code, which tstbt never runs.") from error
    except (RuntimeError, EOFError, OSError, IndexError, KeyError, ValueError) as error:
        raise ModelError(f"{path} is not a whole checkpoint: {str(error).partition('. ')[0]}") from error


def save_tensors(value: Any, path: Path) -> None:
    # Through a Python file, a full disk raises OSError, and the archive does not record the file's name.
    with replacing(path) as partial, partial.open("wb") as file:
        torch.save(value, file)


def snapshot(model: Any) -> Weights:
    """A float32 copy, without the uninitialised buffers that would make equal models hash differently."""
    return {
        name: torch.zeros(1) if name.endswith("_float_tensor") else tensor.detach().to("cpu", torch.float32, copy=True)
        for name, tensor in model.state_dict().items()
    }


def _master_weights(trainer: Any) -> list[torch.Tensor]:
    """With fp16, the optimiser updates float32 copies that fairseq's own checkpoints leave out."""
    masters = getattr(trainer.optimizer, "fp32_params", [])
    return list(masters.values() if isinstance(masters, dict) else masters)


def save_state(trainer: Any, history: History, folder: Path) -> None:
    last, previous = (folder / name for name in _NEWEST_FIRST)
    state = {
        "model": trainer.get_model().state_dict(),
        "optimizer": trainer.optimizer.state_dict(),
        "kind": type(trainer.optimizer).__name__,
        "masters": [master.data for master in _master_weights(trainer)],
        "updates": trainer.get_num_updates(),
        "history": vars(history),
    }
    if last.exists():
        last.replace(previous)
    save_tensors(state, last)


def resume(trainer: Any, folder: Path) -> History:
    for path in (folder / name for name in _NEWEST_FIRST):
        if not path.exists():
            continue
        try:
            state = load_tensors(path)
        except ModelError as error:
            progress.say(f"{error}. Going back to the state before it.")
            path.unlink(missing_ok=True)
            continue
        torch.nn.Module.load_state_dict(trainer.get_model(), state["model"])
        if state["kind"] == type(trainer.optimizer).__name__:
            trainer.optimizer.load_state_dict(state["optimizer"])
            for master, saved in zip(_master_weights(trainer), state["masters"], strict=True):
                master.data.copy_(saved)
        else:
            progress.say("The training began on another kind of device, so the optimiser starts afresh.")
            trainer._build_optimizer()
        trainer.set_num_updates(state["updates"])
        progress.say(f"Resuming from update {state['updates']:,}.")
        return History(**state["history"])
    return History()
