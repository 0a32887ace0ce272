"""`tstbt check`: finding in seconds what would fail on day three."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from tstbt import hardware
from tstbt.config import specs
from tstbt.config.data import Corpus, File, Languages
from tstbt.corpus.reading import format_of, read_corpus
from tstbt.corpus.segment import Faults
from tstbt.corpus.streams import open_bytes
from tstbt.errors import DataError, RunError, SettingsError, TstbtError
from tstbt.evaluation.metrics import metric_class
from tstbt.evaluation.weights import REMEDY, is_obtainable
from tstbt.nmt.installation import require_fairseq
from tstbt.nmt.mixture import pairs_for_ratio
from tstbt.pipeline import sizes
from tstbt.pipeline.plan import Plan
from tstbt.pipeline.preflight import require_inputs
from tstbt.sweep.points import RATIO, extremes

_SAMPLE_SEGMENTS = 50_000


@dataclass
class Findings:
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def attempt(self, check: Callable[..., object], *arguments: object) -> None:
        try:
            check(*arguments)
        except TstbtError as error:
            if str(error) not in self.errors:
                self.errors.append(str(error))


def _line_count(file: File) -> int:
    count, last = 0, b"\n"
    with open_bytes(file) as (_, stream):
        while block := stream.read(1 << 22):
            count, last = count + block.count(b"\n"), block[-1:]
    return count + (last != b"\n")


def _read_start(
    corpus: Corpus, languages: Languages, side: specs.SideName | None, strict: bool, notes: list[str]
) -> None:
    """Parse the start of a corpus, and count the lines of the rest."""
    faults = Faults(strict)
    read = sum(1 for _ in islice(read_corpus(corpus, languages, faults, side, gaps=Faults()), _SAMPLE_SEGMENTS))
    notes += [f"Malformed rows will be skipped, such as {place}." for place in faults.places[:1]]
    if read == _SAMPLE_SEGMENTS and corpus.source and format_of(corpus.source, corpus) == "text":
        counts = {str(file): _line_count(file) for file in corpus.files}
        if len(set(counts.values())) > 1 and not corpus.encoding.startswith(("utf-16", "utf-32")):
            raise DataError(f"Line counts differ: {', '.join(f'{name} has {n:,}' for name, n in counts.items())}.")


def _readings(plan: Plan) -> Iterator[tuple[Corpus, specs.SideName | None, bool]]:
    for stage in plan.stages.by_name.values():
        if isinstance(stage.spec, specs.CleanSpec):
            yield from ((corpus, stage.spec.side, False) for corpus in stage.spec.origin.corpora)
        elif isinstance(stage.spec, specs.HeldOutSpec):
            yield from (
                (corpus, None, not corpus.share) for one in stage.spec.sets.values() for corpus in one.origin.corpora
            )


def _lines_at_most(role: object) -> int | None:
    corpora, limit = getattr(role, "corpora", []), getattr(role, "limit", None)
    if corpora and all(corpus.is_local and corpus.files[0].path.stat().st_size < 1 << 28 for corpus in corpora):
        return min(sum(_line_count(corpus.files[0]) for corpus in corpora), limit or 1 << 62)
    return limit


def _check_ratios(plan: Plan, notes: list[str]) -> None:
    """A note and no error, because cleaning changes both counts."""
    params = plan.params
    ratios = [
        params.mix.changed(system.mix).ratio for system in params.systems.values() if system.bt and not system.domain
    ]
    ratios += [value for sweep in params.sweeps.values() for value in extremes((sweep.space or {}).get(RATIO, []))]
    if largest := max(filter(None, ratios), default=None):
        bitext, mono = _lines_at_most(params.data.bitext), _lines_at_most(params.data.mono_target)
        try:
            pairs_for_ratio(largest, bitext or 0, mono or 1 << 62, specs.BT_LABEL)
        except SettingsError as error:
            notes.append(f"Before cleaning: {error}")


def _check_weights(plan: Plan, findings: Findings) -> None:
    wanted = [getattr(stage.spec, "weights", None) for stage in plan.stages.by_name.values()]
    for name in dict.fromkeys(weights.name for weights in wanted if weights):
        if not is_obtainable(name):
            required = plan.params.evaluation.require_weights
            consequence = "" if required else ", so what needs it will be reported as not computed"
            (findings.errors if required else findings.notes).append(f"{name} cannot be had{consequence}. {REMEDY}")
    for metric in plan.params.evaluation.metrics:
        if not metric_class(metric).default_model:
            findings.attempt(metric_class(metric)(plan.params.languages.target).signature, 1)


def _check_machine(plan: Plan, notes: list[str]) -> None:
    if plan.params.execution.executor == "slurm":
        if missing := [name for name in ("sbatch", "srun", "squeue") if not shutil.which(name)]:
            raise RunError(f"execution.executor is slurm, but {', '.join(missing)} cannot be found.")
    elif hardware.gpus():
        from tstbt.nmt.gpu_trial import try_gpu

        try_gpu()
        notes.append(f"{hardware.gpus()} GPUs found; fp16 training and decoding work.")
    elif plan.params.training_with({}).width > 256:
        notes.append("No GPU found, and a model of this size takes weeks on a CPU. Try `architecture: small`.")


def _check_disk(plan: Plan, estimates: dict[str, sizes.Size], notes: list[str]) -> None:
    pending = [estimates[name] for name, stage in plan.stages.by_name.items() if stage.out and not stage.out.exists()]
    needed = sum(size.out or 0 for size in pending) + max((size.scratch for size in pending), default=0)
    free = shutil.disk_usage(Path.cwd()).free
    unknown = ", plus downloads of unknown size" * any(size.out is None for size in pending)
    message = (
        f"What is still to be built needs about {sizes.readable(needed)}{unknown}; {sizes.readable(free)} are free."
    )
    if needed > free:
        raise RunError(message)
    notes.append(message)


def check(plan: Plan) -> tuple[dict[str, sizes.Size], Findings]:
    findings = Findings()
    findings.attempt(require_inputs, plan)
    findings.attempt(require_fairseq)
    readable = not findings.errors
    for corpus, side, strict in _readings(plan):
        if corpus.is_local and all(file.path and file.path.exists() for file in corpus.files):
            findings.attempt(_read_start, corpus, plan.params.languages, side, strict, findings.notes)
    if readable:
        findings.attempt(_check_ratios, plan, findings.notes)
    _check_weights(plan, findings)
    findings.attempt(_check_machine, plan, findings.notes)
    estimates = sizes.estimate(plan.stages, plan.params.data.vocabulary)
    findings.attempt(_check_disk, plan, estimates, findings.notes)
    return estimates, findings
