"""How time and peak memory grow with the corpus. There is no peer: the ratio is time at 10M lines over time at 1M."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import ROOT, Note, multi30k
from benchmarks.preparing import prepare_here, tatoeba, write_pairs
from tstbt.augment.noise import add_noise
from tstbt.augment.noises import strengths
from tstbt.config import specs
from tstbt.nmt.mixture import Mixture


def _noise(name: str, subwords: str) -> None:
    out = Path(f"noised-{name}")
    out.mkdir()
    text = specs.Side(folder=Path(f"ours-{name}"), name="source")
    add_noise(
        specs.NoiseSpec(text=text, subwords=Path(subwords), noise=strengths({}), seed=1), specs.Workspace(out, out)
    )


def _mix(name: str, _: str) -> None:
    """An epoch's order over a bitext and as many tagged, noised pairs, and its first batches."""
    source, target = (specs.Side(folder=Path(f"ours-{name}"), name=side) for side in specs.SIDES)
    noised = specs.Side(folder=Path(f"noised-{name}"), name="source")
    bitext = specs.Part(label="bitext", source=source, target=target)
    mixture = Mixture([bitext, specs.Part(label="bt", source=noised, target=target, ratio=1, tagged=True)], 1)
    for batch in mixture.batches(4096, 1, 0)[:100]:
        mixture.pairs(batch)


_STEPS = {"prepare": prepare_here, "noise": _noise, "tag and mix": _mix}


def _measure(folder: Path, *command: object) -> tuple[float, float]:
    """Wall seconds and peak resident megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), cwd=folder, env=os.environ | {"PYTHONPATH": str(ROOT)})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def scale(folder: Path) -> Iterator[Note]:
    artifacts, pairs, totals = multi30k(), tatoeba(), []
    for count in (20_000, 200_000):
        write_pairs(folder, "decode", pairs, count)
        command = ["tstbt", "translate", artifacts / "models/reverse", "decode.target", "--beam=1", "-o", "decoded"]
        seconds, peak = _measure(folder, *command)
        yield Note(f"decode {count:,} lines: {seconds:.1f} s, peak {peak:,.0f} MB", 1)
    for count in (1_000_000, 10_000_000):
        write_pairs(folder, str(count), pairs, count)
        totals.append(0.0)
        for step in _STEPS:
            seconds, peak = _measure(folder, sys.executable, "-m", __name__, step, count, artifacts / "subwords")
            totals[-1] += seconds
            yield Note(f"{step} {count:,} pairs: {seconds:.1f} s, peak {peak:,.0f} MB", totals[-1] / totals[0])


if __name__ == "__main__":
    _STEPS[sys.argv[1]](*sys.argv[2:])
