"""Choosing the round trips, T2S(S2T(x)) and x, that the cascaded TST model learns from."""

import numpy as np

from tstbt import progress
from tstbt.config.specs import RoundTripFilterSpec, Workspace
from tstbt.corpus.text import blocks
from tstbt.errors import DataError
from tstbt.evaluation.metrics.chrf import similarities
from tstbt.files import count_lines, stored_lines, write_json

_DEV_SHARE, _MAX_DEV_PAIRS = 0.05, 2000


def select_round_trips(spec: RoundTripFilterSpec, space: Workspace) -> None:
    pairs = zip(stored_lines(spec.round_trip.file()), stored_lines(spec.natural.file()), strict=True)
    pairs = progress.bar("compare round trips", pairs, total=count_lines(spec.natural.file()), unit_scale=True)
    scores = np.concatenate(
        [similarities([pair[0] for pair in block], [pair[1] for pair in block]) for block in blocks(pairs, 100_000)]
    )
    dropped = int(len(scores) * spec.drop_least_similar)
    kept = np.random.default_rng(spec.seed).permutation(np.argsort(scores, kind="stable")[dropped:]).astype(np.uint32)
    if len(kept) < 2:
        raise DataError(f"TST needs round trips to train and validate on, but only {len(kept)} is left.")
    held_out = int(np.clip(len(kept) * _DEV_SHARE, 1, _MAX_DEV_PAIRS))
    np.save(space.out / "dev.npy", np.sort(kept[:held_out]))
    np.save(space.out / "train.npy", np.sort(kept[held_out:]))
    counts = {"read": len(scores), "least similar": dropped, "held out": held_out, "kept": len(kept) - held_out}
    write_json(space.out / "counts.json", {"": counts})
