"""Timing whole commands, and the inputs that the cases share."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import sacrebleu

from tstbt import hardware
from tstbt.config.data import File
from tstbt.corpus.lines import read_lines

ROOT = Path(__file__).parents[1]
CORES = hardware.cores()


@dataclass(frozen=True)
class Result:
    input: str
    ours: float
    peer: float
    quality: str

    @property
    def ratio(self) -> float:
        return self.peer / self.ours

    def __str__(self) -> str:
        return f"{self.input}: tstbt {self.ours:.1f} s, peer {self.peer:.1f} s, {self.ratio:.1f}x; {self.quality}"


@dataclass(frozen=True)
class Note:
    """A result that is not a pair of times."""

    text: str
    ratio: float

    def __str__(self) -> str:
        return self.text


def timed(folder: Path, *command: object) -> tuple[float, str]:
    """Wall seconds, start-up included, and standard output."""
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}
    start = time.perf_counter()
    result = subprocess.run(list(map(str, command)), cwd=folder, env=variables, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{command} failed:\n{result.stderr[-3000:]}")
    return time.perf_counter() - start, result.stdout


def peer(folder: Path, function: str, *arguments: object) -> tuple[float, str]:
    return timed(folder, sys.executable, "-m", "benchmarks.peers", function, *arguments)


def mirrored(name: str) -> Path:
    path = Path(os.environ.get("TSTBT_MIRROR", "."), name)
    if not path.exists():
        sys.exit(f"This case reads {name} from the folder named in TSTBT_MIRROR.")
    return path


def lines_of(name: str) -> list[str]:
    return list(read_lines(File(path=mirrored(name))))


def multi30k() -> Path:
    """The artifacts of pipelines/multi30k, with the two models that the cases use."""
    artifacts = ROOT / "pipelines" / "multi30k" / "artifacts"
    if not all((artifacts / "models" / name).exists() for name in ("reverse", "tst")):
        subprocess.run(["tstbt", "run", "multi30k", "--only=train-reverse", "--only=train-tst"], cwd=ROOT, check=True)
    return artifacts


def bleu(lines: list[str], references: list[str]) -> float:
    return sacrebleu.corpus_bleu(lines, [references]).score
