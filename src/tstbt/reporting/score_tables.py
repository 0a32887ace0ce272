"""The paper's main table, and the comparisons behind its marks."""

from tstbt.evaluation.analysis import AVERAGE, SPLITS, Analysis, Column
from tstbt.evaluation.metrics import METRICS
from tstbt.evaluation.results import System
from tstbt.reporting.document import Cell, Table
from tstbt.reporting.writing import slug

SPLIT_TITLES = {"all": "All", "original": "O", "reverse": "R"}
_SPLIT_LEGENDS = {"all": "in all", "original": "original (O)", "reverse": "reverse (R)"}


def label(metric: str) -> str:
    return METRICS[metric].label


def system_cell(analysis: Analysis, system: System) -> Cell:
    depth = 0 if system.name == analysis.results.baseline else int(bool(system.bt)) + int(bool(system.tst))
    return Cell(system.name, indent=depth or int(system.ft))


def _score_cell(analysis: Analysis, column: Column, system: System) -> Cell | None:
    if column not in analysis.columns:
        return None
    values = analysis.values(column, system.name)
    best = max(analysis.values(column, other.name).mean() for other in analysis.results.systems)
    marks = [
        mark
        for mark, other in (("*", analysis.results.baseline), ("†", system.twin))
        if (comparison := analysis.comparisons[column].get((system.name, other or ""))) and comparison.significant
    ]
    spread = f" ±{values.std(ddof=1):.1f}" if len(values) > 1 else ""
    return Cell(f"{values.mean():.1f}{spread}", bold=f"{values.mean():.1f}" == f"{best:.1f}", marks="".join(marks))


def score_table(analysis: Analysis, test_set: str) -> Table:
    results = analysis.results
    metrics = [metric for metric in results.metrics if metric in results.scored]
    sizes = {c.split: scores.segments for c, scores in analysis.columns.items() if c.test_set == test_set}
    splits = [split for split in SPLITS if split in sizes]
    columns = [Column(test_set, split, metric) for metric in metrics for split in splits]
    rows = [
        [system_cell(analysis, system), *(_score_cell(analysis, column, system) for column in columns)]
        for system in results.systems
    ]
    in_domain = ", ".join(name for name in results.tests if name not in results.out_of_domain)
    what = f"Unweighted mean of {in_domain}" if test_set == AVERAGE else test_set
    caption = [
        what + " (out of domain)" * (test_set in results.out_of_domain) + ".",
        "Segments: " + ", ".join(f"{sizes[split]:,} {_SPLIT_LEGENDS[split]}" for split in splits) + ".",
        "Bold is best.",
        f"* differs from {results.baseline}" + ", † from its twin without TST" * bool(results.twins),
        f"(p < {analysis.settings.alpha:g} after Holm's correction in each column).",
        "± is the standard deviation over seeds." * analysis.has_seed_spread,
        *(f"{label(metric)}: not computed." for metric in results.missing),
    ]
    return Table(
        "main" if test_set == analysis.headline else f"set-{slug(test_set)}",
        " ".join(filter(None, caption)),
        ["System", *(SPLIT_TITLES[column.split] for column in columns)],
        rows,
        groups=[("", 1), *((label(metric), len(splits)) for metric in metrics)],
    )


def comparison_table(analysis: Analysis, metric: str) -> Table:
    columns = [c for split in SPLITS if (c := Column(analysis.headline, split, metric)) in analysis.columns]
    rows = []
    for pair in analysis.results.pairs:
        row: list[object] = list(pair)
        for one in (analysis.comparisons[column][pair] for column in columns):
            p_value = "<0.001" if one.p_holm < 0.001 else f"{one.p_holm:.3f}"
            row += [Cell(f"{one.delta:+.2f} [{one.low:+.2f}, {one.high:+.2f}]", bold=one.significant), p_value]
        rows.append(row)
    settings = analysis.settings
    test = {
        "randomisation": f"approximate randomisation with {settings.shuffles:,} trials",
        "bootstrap": f"paired bootstrap with {settings.resamples:,} samples",
    }[settings.test]
    if analysis.has_seed_spread:
        test = "Welch's t test on the bootstrap variance plus the variance between seeds"
        test += " (a system with one seed borrows the others')" * analysis.borrows_seed_spread
    caption = (
        f"{label(metric)} differences on {analysis.headline}, with uncorrected {1 - settings.alpha:.0%} intervals. "
        f"p: {test}, Holm-corrected for {len(rows)} comparisons. significance.csv has every metric and test set."
    )
    groups = [("", 2), *((column.split, 2) for column in columns)]
    return Table("comparisons", caption, ["System", "Against", *["gain", "p"] * len(columns)], rows, groups, labels=2)


def signature_table(analysis: Analysis) -> Table:
    sets: dict[tuple[str, str], list[str]] = {}
    for metric, by_set in analysis.results.scored.items():
        for name, scored in by_set.items():
            sets.setdefault((label(metric), scored.signature), []).append(name)
    rows = [[metric, ", ".join(names), signature] for (metric, signature), names in sets.items()]
    caption = "Scores are comparable only where their signatures are equal."
    return Table("signatures", caption, ["Metric", "Test sets", "Signature"], rows, labels=3)
