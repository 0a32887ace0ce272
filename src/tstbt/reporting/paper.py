"""The figures printed in "Text Style Transfer Back-Translation" (Wei et al. 2023), beside ours."""

import csv
from pathlib import Path

from tstbt.errors import SettingsError
from tstbt.evaluation.analysis import AVERAGE, Analysis, Column
from tstbt.reporting.document import Block, Section, Table
from tstbt.reporting.score_tables import SPLIT_TITLES, label, system_cell
from tstbt.reporting.writing import slug


def printed_figures(tables: list[int], pair: str) -> dict[Column, dict[str, float]]:
    """By column and system. The reverse half of 2017 in Table 17 is a misprint, and is not included."""
    figures: dict[Column, dict[str, float]] = {}
    with Path(__file__).with_name("paper_figures.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["pair"] == pair]
    if unknown := set(tables) - {int(row["table"]) for row in rows}:
        raise SettingsError(f"evaluation.paper_tables: the paper has no table {min(unknown)} of scores for {pair}.")
    for row in rows:
        if int(row["table"]) in tables:
            test_set = AVERAGE if row["test_set"].startswith("avg-") else row["test_set"]
            figures.setdefault(Column(test_set, row["split"], row["metric"]), {})[row["system"]] = float(row["value"])
    return figures


def beside_the_paper(analysis: Analysis, tables: list[int], pair: str) -> Section:
    figures = printed_figures(tables, pair)
    blocks: list[Block] = []
    for test_set in analysis.test_sets:
        columns = [column for column in figures if column.test_set == test_set and column in analysis.columns]
        rows = [
            [
                system_cell(analysis, system),
                *(
                    f"{analysis.values(c, system.name).mean():.1f} ({figures[c].get(system.name, '–')})"
                    for c in columns
                ),
            ]
            for system in analysis.results.systems
            if any(system.name in figures[column] for column in columns)
        ]
        if rows:
            header = ["System", *(f"{label(column.metric)} {SPLIT_TITLES[column.split]}" for column in columns)]
            caption = f"{test_set}: ours, and in brackets the figure printed by Wei et al. (2023)."
            blocks.append(Table(f"paper-{slug(test_set)}", caption, header, rows))
    return Section("Beside the paper", blocks)
