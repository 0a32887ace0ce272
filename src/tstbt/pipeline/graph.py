"""The whole graph of an experiment: its systems, then scores, analyses, sweeps, report and publication."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tstbt.config import specs
from tstbt.config.analysis import Style, Sweep
from tstbt.config.params import Params, System
from tstbt.evaluation.metrics import metric_class
from tstbt.pipeline.data_stages import DataStages
from tstbt.pipeline.layout import ARTIFACTS, record_file
from tstbt.pipeline.method_stages import MethodStages
from tstbt.pipeline.stages import Stage, Stages
from tstbt.sweep import points

# Gives the spec's weights for a model name and the out of the stage that uses them.
WeightsResolver = Callable[[str, Path], specs.Weights]
_COUNTED = (specs.HeldOutSpec, specs.CleanSpec, specs.SynthesiseSpec, specs.RoundTripFilterSpec)


def twin_of(name: str, params: Params) -> str | None:
    """The system with the same recipe and no TST. Equal settings decide first, then whose name this one extends."""

    def settings(system: System) -> tuple[object, object]:
        return params.training_with(system.training).model_dump(), params.mix.changed(system.mix).model_dump()

    system, systems = params.systems[name], params.systems
    twins = [
        other for other, plain in systems.items() if system.tst and not plain.tst and plain.recipe == system.recipe
    ]
    return max(
        twins,
        key=lambda other: (settings(systems[other]) == settings(system), len(other) * name.startswith(other)),
        default=None,
    )


class _Graph:
    def __init__(self, params: Params, resolve: WeightsResolver) -> None:
        self.params, self.resolve, self.stages = params, resolve, Stages()
        self.data = DataStages(params, self.stages)
        self.method = MethodStages(params, self.stages, self.data)

    def metric_weights(self, metric: str, out: Path) -> specs.Weights | None:
        default = metric_class(metric).default_model
        return self.resolve(self.params.evaluation.models.get(metric, default), out) if default else None

    def settings_of(self, system: System) -> dict[str, Any]:
        params = self.params
        settings = {
            "training": params.training_with(system.training).model_dump(),
            "mix": params.mix.changed(system.mix).model_dump(),
            "decoding": params.decoding.model_dump(),
        }
        return {f"{section}.{key}": value for section, values in settings.items() for key, value in values.items()}

    def row(self, name: str, system: System) -> specs.Row:
        outputs = ARTIFACTS / "outputs"
        if system.outputs:
            outside = specs.OutsideOutputsSpec(files=system.outputs, tests=self.data.tests)
            out = self.stages.add(f"outputs-{name}", outputs / name, f"Read the outputs of {name}", outside)
            return specs.Row(outside=True, settings={}, runs=[specs.Run(seed=None, outputs=out)])
        runs = []
        for seed in self.params.seeds_of(system):
            model = self.method.system_model(name, system, seed)
            spec = specs.TranslateSpec(model=model, tests=self.data.tests, search=self.params.decoding.tests())
            out = self.stages.add(f"translate-{model.name}", outputs / model.name, "Translate the test sets", spec)
            runs.append(specs.Run(seed=seed, outputs=out, model=model))
        noise = {f"noise.{key}": value for key, value in self.method.noise.items() if system.bt == "noised"}
        return specs.Row(
            bt=system.bt,
            tst=system.tst,
            ft=system.ft,
            twin=twin_of(name, self.params),
            restyler=self.method.restyler(name, system).name if system.tst else None,
            settings=self.settings_of(system) | noise,
            runs=runs,
        )

    def score(self, metric: str, outputs: list[Path]) -> Path:
        out = ARTIFACTS / "scores" / metric
        spec = specs.ScoreSpec(
            metric=metric,
            weights=self.metric_weights(metric, out),
            languages=self.params.languages,
            tests=self.data.tests,
            outputs=outputs,
        )
        return self.stages.add(f"score-{metric}", out, f"{metric_class(metric).label} statistics of each segment", spec)

    def style(self, style: Style) -> Path:
        params, folder = self.params, ARTIFACTS / "style"
        machine = {"source": self.method.back_translation(), "target": self.method.forward_translation()}
        classifiers: dict[specs.SideName, Path] = {}
        for side in specs.SIDES:
            language = getattr(params.languages, side)
            out = ARTIFACTS / "models" / f"classifier-{language}"
            classifier = specs.ClassifierSpec(
                natural=self.data.mono(side),
                machine=machine[side],
                settings=style.classifier,
                weights=self.resolve(style.classifier.encoder, out),
                seed=params.seed,
            )
            classifiers[side] = self.stages.add(
                f"classifier-{language}", out, "Train the Nature/MT classifier", classifier
            )
        texts = specs.StyleTextsSpec(
            forward=self.method.forward,
            reverse=self.method.reverse,
            restylers=self.method.restylers,
            dev=self.data.dev,
            tests=self.data.tests,
            test_sets=[name for name, test in params.data.tests.items() if not test.out_of_domain],
            classifiers=classifiers,
            rounds=style.rounds,
            search=params.decoding.synthetic(),
            rewrite_search=params.decoding.synthetic(rewrite=True),
        )
        spec = specs.StyleSpec(
            texts=self.stages.add("style-texts", folder / "texts", "Translate to and fro, and restyle", texts),
            classifiers=classifiers,
            languages=params.languages,
            weights=self.metric_weights("bleurt", folder / "analysis")
            if "bleurt" in params.evaluation.metrics
            else None,
        )
        return self.stages.add("style-analysis", folder / "analysis", "Style tide and transfer strength", spec)

    def sweep(self, name: str, sweep: Sweep, system_name: str) -> specs.SweepRef:
        system = self.params.systems[system_name]
        base = self.method.system_spec(system_name, system, self.params.seeds_of(system)[0])
        keys = points.checked_keys(sweep.space, base, f"sweeps.{name}")
        study, objective = f"{name}-{system_name}", sweep.objective.metric
        out = ARTIFACTS / "sweeps" / study
        # A sweep cannot do without its objective.
        weights = None if objective == "perplexity" else self.metric_weights(objective, out)
        spec = specs.SweepSpec(
            name=f"{self.params.name}-{study}",
            base=points.neutral(base, sweep.space),
            current={key: self.settings_of(system)[key] for key in keys},
            space=sweep.space,
            sampler=sweep.sampler,
            budget=sweep.budget,
            objective=sweep.objective,
            weights=weights,
            prune=sweep.prune,
            dev=self.data.dev,
            search=self.params.decoding.tests(),
        )
        folder = self.stages.add(f"sweep-{study}", out, f"Search {', '.join(keys)} for {system_name}", spec)
        return specs.SweepRef(sweep=name, system=system_name, folder=folder)


def build_graph(params: Params, reports: Path, resolve: WeightsResolver) -> Stages:
    """`reports` is the project's report folder, as seen from the experiment's."""
    graph = _Graph(params, resolve)
    for metric in params.evaluation.models:
        metric_class(metric)
    rows = {name: graph.row(name, system) for name, system in params.systems.items()}
    runs = [run for row in rows.values() for run in row.runs]
    scores = {
        metric: graph.score(metric, sorted({run.outputs for run in runs})) for metric in params.evaluation.metrics
    }
    style = graph.style(params.style) if params.style else None
    sweeps = [graph.sweep(name, sweep, system) for name, sweep in params.sweeps.items() for system in sweep.systems]

    stages = graph.stages
    ratings = {
        name: stages.add(
            f"ratings-{name}", ARTIFACTS / "ratings" / name, "Sum up human ratings", specs.RatingsSpec(folder=path)
        )
        for name, path in params.evaluation.ratings.items()
    }
    made = stages.producers()
    fetches = [stage.spec for stage in made.values() if isinstance(stage.spec, specs.FetchSpec)]
    report = specs.ReportSpec(
        name=params.name,
        note=params.note,
        generated=any(corpus.generated for fetch in fetches for corpus in fetch.corpora),
        languages=params.languages,
        rows=rows,
        models={out.name: stage.spec for out, stage in made.items() if isinstance(stage.spec, specs.TrainSpec)},
        model_folders={out.name: out for out, stage in made.items() if isinstance(stage.spec, specs.TrainSpec)},
        tests=graph.data.tests,
        out_of_domain=[name for name, test in params.data.tests.items() if test.out_of_domain],
        scores=scores,
        statistics=params.evaluation.statistics,
        paper_tables=params.evaluation.paper_tables,
        corpora={out.name: out for out, stage in made.items() if isinstance(stage.spec, _COUNTED)},
        style=style,
        ratings=ratings,
        sweeps=sweeps,
        records={name: record_file(name) for name in stages.by_name},
    )
    out = stages.add("report", reports / params.name, "Tables, figures and the verdict", report)
    publish = specs.PublishSpec(experiment=report, report=out)
    stages.by_name["publish"] = Stage("publish", "Mirror the results in MLflow", publish, None)
    return stages


def reports_folder(experiment: Path, root: Path) -> Path:
    return Path(os.path.relpath(root / "reports", experiment))
