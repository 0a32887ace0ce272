"""One process for each GPU of this machine. The caller is rank 0."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import distributed

from tstbt.processes import end_with_parent


def ranks_for(batches_per_update: int) -> int:
    """As many GPUs as share an update evenly, so that the batch is the same on any machine."""
    return max(count for count in range(1, max(1, torch.cuda.device_count()) + 1) if batches_per_update % count == 0)


def _join(rendezvous: Path, rank: int, processes: int) -> None:
    if torch.cuda.is_available():
        torch.cuda.set_device(rank)
    if sys.platform == "linux":
        for variable in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            os.environ.setdefault(variable, "lo")
    store = distributed.FileStore(str(rendezvous), processes)
    distributed.init_process_group(
        "nccl" if torch.cuda.is_available() else "gloo", store=store, rank=rank, world_size=processes
    )


def _follow(work: Callable[[int], Any], rendezvous: Path, rank: int, processes: int) -> None:
    end_with_parent()
    _join(rendezvous, rank, processes)
    work(rank)


@contextmanager
def other_ranks(work: Callable[[int], Any], processes: int, scratch: Path) -> Iterator[None]:
    """Run `work(rank)` for every rank but 0 while the block runs."""
    if processes == 1:
        yield
        return
    rendezvous = scratch / "rendezvous"
    rendezvous.unlink(missing_ok=True)
    spawn = multiprocessing.get_context("spawn")
    followers = [
        spawn.Process(target=_follow, args=(work, rendezvous, rank, processes)) for rank in range(1, processes)
    ]
    try:
        for follower in followers:
            follower.start()
        _join(rendezvous, 0, processes)
        yield
        distributed.destroy_process_group()
    finally:
        for follower in followers:
            follower.kill()
            follower.join()


def as_rank_zero_says(decision: bool) -> bool:
    shared = [decision]
    if distributed.is_initialized():
        distributed.broadcast_object_list(shared)
    return shared[0]
