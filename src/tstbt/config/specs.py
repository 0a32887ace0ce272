"""Specs: everything that one stage may know. Each `Path` in a spec is a dependency of the stage."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import BaseModel

from tstbt.config.analysis import Budget, Classifier, Objective, Space, Statistics
from tstbt.config.base import Settings
from tstbt.config.data import Cleaning, Corpus, Languages
from tstbt.config.method import Search, Training
from tstbt.config.params import ExistingModel

SideName = Literal["source", "target"]
SIDES: tuple[SideName, SideName] = ("source", "target")
BT_LABEL, FT_LABEL = "back-translated", "forward-translated"


@dataclass(frozen=True)
class Workspace:
    """A stage fills `out`, which starts empty. `scratch` keeps what an interrupted attempt had done."""

    out: Path
    scratch: Path
    # Names the spec and the content of its inputs.
    key: str = ""
    # The folder of stores that outlive the stage.
    project: Path = Path()


class Spec(Settings):
    # "module:function", imported only by the worker that runs the stage.
    function: ClassVar[str]
    # Worth a job of its own on a cluster.
    heavy: ClassVar[bool] = False
    uses_gpu: ClassVar[bool] = False
    # Fields that reach the stage but never make it stale.
    hints: ClassVar[set[str]] = set()
    # Fields whose change reruns the stage in its old scratch, to carry on from there.
    extensible: ClassVar[set[str]] = set()

    def inputs(self) -> list[Path]:
        return list(dict.fromkeys(_paths_in(self)))


def _paths_in(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel):
        yield from _paths_in([field for _, field in value])
    elif isinstance(value, dict):
        yield from _paths_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _paths_in(item)


class Side(Settings):
    """One language of a stored corpus."""

    folder: Path
    name: SideName

    def file(self, ending: str = "txt") -> Path:
        return self.folder / f"{self.name}.{ending}"


class Origin(Settings):
    """Corpora to read: local ones as they are, others through the folder of their fetch stage."""

    corpora: list[Corpus]
    fetched: Path | None = None


class FetchSpec(Spec):
    function = "tstbt.corpus.fetch:fetch"
    corpora: list[Corpus]
    languages: Languages
    side: SideName | None = None


class HeldOutSet(Settings):
    origin: Origin
    deduplicate: bool


class HeldOutSpec(Spec):
    function = "tstbt.corpus.held_out_reading:read_held_out"
    sets: dict[str, HeldOutSet]
    languages: Languages
    without: Path | None = None


class CleanSpec(Spec):
    function = "tstbt.corpus.clean:clean"
    heavy = True
    origin: Origin
    languages: Languages
    side: SideName | None = None
    cleaning: Cleaning
    held_out: list[Path]
    bitext: Path | None = None
    limit: int | None = None
    seed: int


class SubwordsSpec(Spec):
    function = "tstbt.corpus.subwords:learn_subwords"
    bitext: Path
    size: int


class BinariseSpec(Spec):
    function = "tstbt.corpus.binarised:binarise"
    heavy = True
    sides: list[Side]
    subwords: Path
    within: str = ""


class Part(Settings):
    """A view over two binarised sides."""

    label: str
    source: Side
    target: Side
    rows: Path | None = None
    rows_name: str = "train"
    ratio: float | None = None
    copies: int = 1
    tagged: bool = False


class TrainSpec(Spec):
    function = "tstbt.nmt.training:train"
    heavy = uses_gpu = True
    source_language: str
    target_language: str
    subwords: Path
    parts: list[Part]
    dev: Part
    training: Training
    seed: int
    start_from: Path | None = None
    freeze_encoder: bool = False


class ImportSpec(Spec):
    function = "tstbt.nmt.importing:import_model"
    model: ExistingModel
    source_language: str
    target_language: str


class SynthesiseSpec(Spec):
    function = "tstbt.augment.synthesis:synthesise"
    heavy = uses_gpu = True
    model: Path
    text: Side
    writes: SideName
    subwords: Path
    search: Search
    seed: int


class RoundTripFilterSpec(Spec):
    function = "tstbt.augment.round_trip:select_round_trips"
    heavy = True
    natural: Side
    round_trip: Side
    drop_least_similar: float
    seed: int


class CalibrateSpec(Spec):
    function = "tstbt.augment.faithful:calibrate"
    heavy = uses_gpu = True
    model: Path
    natural: Side
    round_trip: Side
    reverse: Path
    dev: Path
    search: Search
    rewrite_search: Search
    max_loss: float


class NoiseSpec(Spec):
    function = "tstbt.augment.noise:add_noise"
    heavy = True
    text: Side
    subwords: Path
    noise: dict[str, float]
    seed: int


class TranslateSpec(Spec):
    function = "tstbt.evaluation.outputs:translate_tests"
    heavy = uses_gpu = True
    model: Path
    tests: Path
    search: Search


class OutsideOutputsSpec(Spec):
    function = "tstbt.evaluation.outside_outputs:read_outside_outputs"
    files: dict[str, Path]
    tests: Path


class Weights(Settings):
    """A pretrained model. The plan raises `attempt` to rerun a stage that had to do without it."""

    name: str
    digest: str | None = None
    attempt: int = 0
    required: bool = False


class ScoreSpec(Spec):
    function = "tstbt.evaluation.scoring:score_outputs"
    heavy = uses_gpu = True
    metric: str
    weights: Weights | None = None
    languages: Languages
    tests: Path
    outputs: list[Path]


class ClassifierSpec(Spec):
    function = "tstbt.style.classifier:train_classifier"
    heavy = uses_gpu = True
    natural: Side
    machine: Side
    settings: Classifier
    weights: Weights
    seed: int


class Restyler(Settings):
    model: Path
    direct: bool


class StyleTextsSpec(Spec):
    function = "tstbt.style.texts:make_style_texts"
    heavy = uses_gpu = True
    forward: Path
    reverse: Path
    restylers: dict[str, Restyler]
    dev: Path
    tests: Path
    test_sets: list[str]
    classifiers: dict[SideName, Path]
    rounds: int
    search: Search
    rewrite_search: Search


class StyleSpec(Spec):
    function = "tstbt.style.analysis:analyse_style"
    heavy = uses_gpu = True
    texts: Path
    classifiers: dict[SideName, Path]
    languages: Languages
    weights: Weights | None = None


class RatingsSpec(Spec):
    function = "tstbt.style.ratings:summarise_ratings"
    folder: Path


class SweepSpec(Spec):
    function = "tstbt.sweep.study:run_sweep"
    heavy = uses_gpu = True
    # Promoting the winner changes the current settings, and must not start the sweep again.
    hints: ClassVar[set[str]] = {"current"}
    extensible: ClassVar[set[str]] = {"budget"}
    name: str
    base: TrainSpec
    current: dict[str, Any]
    space: Space | None = None
    sampler: Literal["tpe", "grid"]
    budget: Budget
    objective: Objective
    weights: Weights | None = None
    prune: bool
    dev: Path
    search: Search


class Run(Settings):
    """One system with one seed."""

    seed: int | None = None
    outputs: Path
    model: Path | None = None


class Row(Settings):
    """One system of the table."""

    bt: str | None = None
    tst: str | None = None
    ft: bool = False
    outside: bool = False
    twin: str | None = None
    restyler: str | None = None
    settings: dict[str, Any]
    runs: list[Run]


class SweepRef(Settings):
    sweep: str
    system: str
    folder: Path


class ReportSpec(Spec):
    function = "tstbt.pipeline.results:write_report"
    name: str
    note: str
    generated: bool
    languages: Languages
    rows: dict[str, Row]
    models: dict[str, TrainSpec]
    model_folders: dict[str, Path]
    tests: Path
    out_of_domain: list[str]
    scores: dict[str, Path]
    statistics: Statistics
    paper_tables: list[int]
    corpora: dict[str, Path]
    style: Path | None = None
    ratings: dict[str, Path]
    sweeps: list[SweepRef]
    records: dict[str, Path]


class PublishSpec(Spec):
    function = "tstbt.pipeline.publishing:publish"
    experiment: ReportSpec
    report: Path
