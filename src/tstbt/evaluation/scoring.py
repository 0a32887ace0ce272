"""Segment statistics of many systems, with each distinct segment scored once."""

from dataclasses import dataclass

import numpy as np

from tstbt.config.specs import ScoreSpec, Weights, Workspace
from tstbt.corpus.held_out import HeldOut, load_sets
from tstbt.evaluation.metrics import metric_class
from tstbt.evaluation.metrics.metric import Item, Metric
from tstbt.evaluation.weights import doing_without, locate
from tstbt.files import stored_lines, write_json


@dataclass(frozen=True)
class Scored:
    """`statistics` has the shape (outputs, segments, columns)."""

    statistics: np.ndarray
    signature: str


def load_metric(name: str, language: str, weights: Weights | None) -> Metric:
    return metric_class(name)(language, weights, locate(weights.name) if weights else None)


def score(metric: Metric, test: HeldOut, outputs: list[list[str]]) -> Scored:
    numbers: dict[Item, int] = {}
    rows = [
        [numbers.setdefault(Item(segment.source, line, segment.targets), len(numbers)) for line in lines]
        for segment, *lines in zip(test.segments, *outputs, strict=True)
    ]
    counts = {len(references) for references in test.references}
    signature = metric.signature(counts.pop() if len(counts) == 1 else None)
    return Scored(metric.statistics(list(numbers))[np.array(rows).T], signature)


def score_outputs(spec: ScoreSpec, space: Workspace) -> None:
    with doing_without(spec.weights, space.out):
        metric = load_metric(spec.metric, spec.languages.target, spec.weights)
        signatures = {}
        for name, test in load_sets(spec.tests).items():
            scored = score(metric, test, [list(stored_lines(folder / f"{name}.txt")) for folder in spec.outputs])
            np.save(space.out / f"{name}.npy", scored.statistics)
            signatures[name] = scored.signature
        write_json(space.out / "index.json", {"outputs": list(map(str, spec.outputs)), "signatures": signatures})
