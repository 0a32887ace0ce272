"""How time and peak memory grow with the corpus. There is no peer: the ratio is time at 10M lines over time at 1M."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Note, multi30k, timed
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
# A child's peak starts at its parent's, so a small process stands between.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _measure(folder: Path, *command: object) -> tuple[float, float]:
    """Wall seconds and peak resident megabytes."""
    seconds, output = timed(folder, sys.executable, "-S", "-c", _PEAK, *command)
    return seconds, int(output.split()[-1]) / 1024


def scale(folder: Path) -> Iterator[Note]:
    artifacts, pairs, totals = multi30k(), tatoeba(), []
    for count in (20_000, 100_000):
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
