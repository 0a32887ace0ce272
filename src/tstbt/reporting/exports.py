"""The scores as CSV and JSON, for scripts, spreadsheets and `dvc metrics`."""

from pathlib import Path
from typing import Any

from tstbt.evaluation.analysis import Analysis, Column
from tstbt.evaluation.metrics import METRICS
from tstbt.files import write_json
from tstbt.reporting.writing import write_csv

SCORES = ["system", "seed", "test_set", "split", "metric", "value", "ci_low", "ci_high", "segments", "signature"]
COMPARISONS = ["system", "baseline", "test_set", "split", "metric", "delta", "p_value"]
SUMMARY = ["system", "test_set", "split", "metric", "seeds", "mean", "sd", "ci_low", "ci_high"]


def write_exports(analysis: Analysis, folder: Path) -> None:
    results, columns = analysis.results, analysis.columns
    scores = [
        [
            output.system,
            output.seed,
            *column,
            one.values[row],
            *analysis.interval(column, row),
            one.segments,
            one.signature,
        ]
        for row, output in enumerate(results.outputs)
        for column, one in columns.items()
    ]
    write_csv(folder / "scores.csv", SCORES, scores)
    comparisons = [
        [*pair, *column, one.delta, one.p_value, one.p_holm, one.low, one.high]
        for pair in results.pairs
        for column in columns
        for one in [analysis.comparisons[column][pair]]
    ]
    write_csv(folder / "comparisons.csv", COMPARISONS, (row[: len(COMPARISONS)] for row in comparisons))
    write_csv(folder / "significance.csv", [*COMPARISONS, "p_holm", "ci_low", "ci_high"], comparisons)

    summary = []
    metrics: dict[str, Any] = {}
    for name in (system.name for system in results.systems):
        for column in columns:
            values = analysis.values(column, name)
            interval = analysis.estimate(columns[column], [name]).interval(analysis.settings.alpha)
            spread = values.std(ddof=1) if len(values) > 1 else None
            summary.append([name, *column, len(values), values.mean(), spread, *interval])
            if column.test_set == analysis.headline:
                metrics.setdefault(name, {}).setdefault(column.metric, {})[column.split] = round(values.mean(), 2)
    write_csv(folder / "summary.csv", SUMMARY, summary)
    write_json(folder / "metrics.json", metrics)
    lead = Column(analysis.headline, "all", results.lead_metric or "")
    plotted = ([name, by[lead.metric]["all"]] for name, by in metrics.items())
    write_csv(folder / "plot-scores.csv", ["system", "score"], plotted)


def write_segment_scores(analysis: Analysis, folder: Path) -> None:
    results = analysis.results
    rows = []
    for name in results.tests:
        scores = [
            METRICS[metric].segments(by[name].statistics).round(4).tolist() for metric, by in results.scored.items()
        ]
        for row, output in enumerate(results.outputs):
            by_segment = zip(*(by_output[row] for by_output in scores), strict=True)
            rows += [[output.system, output.seed, name, line, *values] for line, values in enumerate(by_segment, 1)]
    write_csv(folder / "segments.csv", ["system", "seed", "test_set", "line", *results.scored], rows)
