"""Settings of evaluation, style analysis, sweeps and the cluster."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from tstbt.config.base import Count, Name, Settings

Split = Literal["all", "original", "reverse"]


class Statistics(Settings):
    test: Literal["randomisation", "bootstrap"] = Field(
        "randomisation", description="The paired test: sacreBLEU's `--paired-ar` or `--paired-bs`."
    )
    resamples: Count = Field(1000, description="Bootstrap samples.")
    shuffles: Count = Field(10_000, description="Trials of approximate randomisation.")
    alpha: float = Field(0.05, gt=0, lt=1, description="Level of tests and intervals.")
    harm_margin: float = Field(0.5, ge=0, description="A loss smaller than this does not count as hurting.")


class Evaluation(Settings):
    metrics: list[Name] = Field(["bleu", "chrf", "comet", "bleurt"], min_length=1, description="In table order.")
    models: dict[Name, str] = Field(
        {}, description="For `comet` and `bleurt`, a hub name or a local folder. By default, the paper's."
    )
    require_weights: bool = Field(False, description="Stop before any training if pretrained weights cannot be had.")
    statistics: Statistics = Field(Statistics(), description="Intervals and tests.")
    ratings: dict[Name, Path] = Field({}, description="Folders of filled rating sheets, by name.")
    paper_tables: list[int] = Field([], description="Tables of the paper whose figures to print beside ours.")


class Classifier(Settings):
    encoder: str = Field("FacebookAI/xlm-roberta-base", description="A hub name or a local folder.")
    layers: Count | None = Field(None, description="Use only the encoder's first layers.")
    freeze_embeddings: bool = Field(False, description="Much faster on a CPU.")
    examples: Count = Field(10_000_000, description="Lines of each class, at most.")
    held_out: Count = Field(2000, description="Lines of each class kept for measuring accuracy.")
    epochs: Count = Field(1, description="Passes over the examples.")
    batch_size: Count = Field(32, description="Lines in one update.")
    learning_rate: float = Field(4e-5, gt=0, description="Peak of the linear schedule.")
    threads: Count = Field(1, description="CPU threads.")


class Style(Settings):
    classifier: Classifier = Field(Classifier(), description="One is trained for each language.")
    rounds: Count = Field(6, description="Rounds of translation in the style tide.")


class Range(Settings):
    low: int | float = Field(description="Smallest value.")
    high: int | float = Field(description="Largest value.")
    step: int | float | None = Field(None, gt=0, description="Distance between values.")
    log: bool = Field(False, description="Search on a logarithmic scale.")

    @model_validator(mode="after")
    def _sensible(self) -> Self:
        if self.low >= self.high:
            raise ValueError("`low` must be below `high`")
        if self.log and (self.step or self.low <= 0):
            raise ValueError("a logarithmic range is positive and has no `step`")
        return self


Space = dict[str, Range | list[Any]]


class Objective(Settings):
    metric: Name = Field("chrf", description="Any metric, or `perplexity`.")
    data: str = Field("dev", description="Always `dev`.")
    split: Split = Field("all", description="`all`, or one half of the dev set.")

    @model_validator(mode="after")
    def _never_a_test_set(self) -> Self:
        if self.data != "dev":
            raise ValueError(f"a sweep chooses on `dev`: choosing on '{self.data}' would spoil the test scores")
        if self.metric == "perplexity" and self.split != "all":
            raise ValueError("perplexity is measured on the whole dev set")
        return self


class Budget(Settings):
    trials: Count | None = Field(None, description="Distinct points for each system.")
    minutes: float | None = Field(None, gt=0, description="Start no trial once the trials have taken this long.")


class Sweep(Settings):
    systems: list[Name] = Field(min_length=1, description="Each gets a study of its own.")
    space: Space | None = Field(
        None, description="Lists or ranges by `training.*` or `mix.*` key. By default, dropout and ratio."
    )
    sampler: Literal["tpe", "grid"] = Field("tpe", description="How points are chosen.")
    budget: Budget = Field(Budget(trials=12), description="Raising it extends the study. A grid runs whole by default.")
    objective: Objective = Field(Objective(), description="What the winner is best at.")
    prune: bool = Field(True, description="Stop trials whose dev curves lag.")

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if self.sampler == "grid":
            if any(isinstance(values, Range) and not values.step for values in (self.space or {}).values()):
                raise ValueError("a grid needs a `step` in every range")
        elif self.budget == Budget():
            raise ValueError("give `budget.trials` or `budget.minutes`")
        return self

    @classmethod
    def expand(cls, written: Any) -> Any:
        is_grid = isinstance(written, dict) and written.get("sampler") == "grid"
        return {"budget": {}} | written if is_grid else written


class Execution(Settings):
    """Where stages run. No result depends on it."""

    executor: Literal["local", "slurm"] = Field("local", description="Run heavy stages here or as Slurm jobs.")
    partition: str | None = Field(None, description="Slurm partition.")
    account: str | None = Field(None, description="Slurm account.")
    minutes: Count = Field(1440, description="Time limit of one job. A job that reaches it is resubmitted.")
    cores: Count = Field(1, description="Cores for each job.")
    memory_gb: Count | None = Field(None, description="Memory for each job.")
    training_gpus: int = Field(0, ge=0, description="GPUs for a training job, on one node.")
    decoding_gpus: int = Field(0, ge=0, description="GPUs for each other job that runs a model.")
    array_tasks: Count = Field(8, description="Tasks that share the shards of one decoding stage.")
    resubmissions: int = Field(3, ge=0, description="How often a job that died is submitted again.")
    sbatch: dict[str, str | int] = Field({}, description="Further sbatch options, such as `{qos: long}`.")
