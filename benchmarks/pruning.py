"""What pruning saved in the sweep of pipelines/chat24, found by training each pruned trial to the end."""

import contextlib
import multiprocessing
import subprocess
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.harness import CORES, ROOT, Note
from tstbt.config.analysis import Statistics
from tstbt.config.specs import SweepSpec, Workspace
from tstbt.corpus.held_out import load_sets
from tstbt.evaluation.metrics.chrf import Chrf
from tstbt.evaluation.resampling import resample
from tstbt.evaluation.scoring import score
from tstbt.files import read_json
from tstbt.nmt.decoding import Translator
from tstbt.pipeline.worker import Job
from tstbt.sweep import points

_STUDY = "dropout-ratio-beam"


def _to_the_end(spec: SweepSpec, point: points.Point, folder: Path) -> tuple[int, float, float]:
    """Updates, dev chrF and its bootstrap standard error."""
    from tstbt.nmt.training import train

    (folder / "model").mkdir(parents=True)
    train(points.apply(spec.base, point), Workspace(folder / "model", folder))
    (dev,) = load_sets(spec.dev).values()
    statistics = score(Chrf(), dev, [Translator(folder / "model", spec.search).translate(dev.sources).lines]).statistics
    scores = resample(statistics, Chrf.corpus, "", [], Statistics(), [1])
    return read_json(folder / "model" / "training.json")["updates"], scores.values[0], scores.samples[0].std()


def pruning(folder: Path) -> Iterator[Note]:
    with contextlib.chdir(ROOT / "pipelines" / "chat24"):
        result = Path("artifacts", "sweeps", _STUDY, "study.json")
        if not result.exists():
            subprocess.run(["tstbt", "run", f"--only=sweep-{_STUDY}"], check=True)
        spec, trials = Job.load(f"sweep-{_STUDY}").spec, read_json(result)["trials"]
        complete = [trial for trial in trials if trial["value"] is not None]
        spent, whole = sum(trial["updates"] for trial in trials), sum(trial["updates"] for trial in complete)
        found = best = max(trial["value"] for trial in complete)
        with ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn")) as pool:
            pruned = [trial for trial in trials if trial not in complete]
            runs = [pool.submit(_to_the_end, spec, trial["point"], folder / str(trial["number"])) for trial in pruned]
            for trial, run in zip(pruned, runs, strict=True):
                updates, value, error = run.result()
                whole, best = whole + updates, max(best, value)
                yield Note(f"{trial['point']}: {trial['updates']} of {updates} updates, {value:.2f} ± {error:.2f}", 1)
    yield Note(
        f"{spent:,} of {whole:,} updates; best dev chrF {found:.2f} with pruning, {best:.2f} without", whole / spent
    )
