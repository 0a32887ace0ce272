"""The verdict on the paper's claims, as a report and the index of reports show it."""

from dataclasses import asdict
from typing import Any

from tstbt.evaluation.analysis import Analysis
from tstbt.evaluation.verdict import judge
from tstbt.reporting.document import Cell, Table
from tstbt.reporting.score_tables import label


def verdict_basis(analysis: Analysis, lead: str) -> str:
    covers = (
        "the sample of test segments and the systems' seeds, but not the one run of each helper model"
        if analysis.has_seed_spread
        else "only the sample of test segments: with one seed, another training run could come out otherwise"
    )
    covers += ". A system with one seed is taken to vary as the others do" * analysis.borrows_seed_spread
    return (
        f"Judged by {label(lead)} on {analysis.headline}. The intervals hold together at "
        f"{1 - analysis.settings.alpha:.0%}, and cover {covers}. A loss under {analysis.settings.harm_margin:g} "
        "that cannot be told from zero does not count as hurting."
    )


def verdicts_by_all_metrics(analysis: Analysis, lead: str) -> list[dict[str, Any]]:
    """By the lead metric, each with the outcomes that the other metrics give."""
    others = {label(metric): judge(analysis, metric) for metric in analysis.results.scored if metric != lead}
    return [
        asdict(verdict) | {"others": {name: by[row].outcome for name, by in others.items()}}
        for row, verdict in enumerate(judge(analysis, lead))
    ]


def verdict_table(verdicts: list[dict[str, Any]], basis: str = "") -> Table:
    header = ["Claim", "Verdict", "Evidence", *(f"By {metric}" for metric in verdicts[0]["others"])]
    rows = [
        [one["claim"], Cell(one["outcome"], bold=True), one["evidence"], *one["others"].values()] for one in verdicts
    ]
    return Table("verdict", basis, header, rows, labels=len(header))
