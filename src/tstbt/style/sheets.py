"""Blind rating sheets, one workbook for each rater, and the key that says what each row was."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation

from tstbt.corpus.held_out import HeldOut
from tstbt.errors import DataError
from tstbt.files import value_digest, write_json

KEY, SHEETS = "key.json", "sheets"
SCALE = ["1", "2", "3", "4", "5"]
# For each kind of sheet, the columns to fill and what may stand in them.
ANSWERS = {"adequacy": {"adequacy": SCALE, "fluency": SCALE}, "preference": {"better": ["a", "b", "equal"]}}


@dataclass(frozen=True)
class Row:
    texts: dict[str, str]
    secret: dict[str, Any]


def adequacy_rows(
    tests: dict[str, HeldOut], outputs: dict[str, dict[str, list[str]]], size: int, rng: random.Random
) -> list[list[Row]]:
    """Table 6: `size` segments from each half. A group holds one segment's translations, each distinct one once."""
    pools: dict[str, list[tuple[str, int]]] = {}
    for name, test in tests.items():
        splits = test.splits()
        for split in [half for half in splits if half != "all"] or ["all"]:
            pools.setdefault(split, []).extend((name, row) for row in splits[split])
    groups = []
    for split, pool in pools.items():
        for name, row in rng.sample(pool, min(size, len(pool))):
            segment = tests[name].segments[row]
            authors: dict[str, list[str]] = {}
            for system, lines in outputs.items():
                authors.setdefault(lines[name][row], []).append(system)
            shown = {"source": segment.source, "reference": segment.targets[0]}
            groups.append(
                [Row(shown | {"translation": text}, {"split": split, "systems": who}) for text, who in authors.items()]
            )
    return groups


def preference_rows(
    human: list[str], plain: list[str], restyled: list[str], size: int, rng: random.Random
) -> list[list[Row]]:
    """Table 8: a back-translation and its rewrite, on random sides."""
    groups = []
    for row in rng.sample(range(len(human)), min(size, len(human))):
        side = rng.choice("ab")
        a, b = (restyled[row], plain[row]) if side == "a" else (plain[row], restyled[row])
        groups.append([Row({"reference": human[row], "a": a, "b": b}, {"tst": side, "same": a == b})])
    return groups


def _write_workbook(path: Path, rows: dict[str, Row], answers: dict[str, list[str]]) -> None:
    book = Workbook()
    sheet = book.active
    texts = list(next(iter(rows.values())).texts)
    sheet.append(["id", *texts, *answers])
    for name, row in rows.items():
        sheet.append([name, *(ILLEGAL_CHARACTERS_RE.sub("", text) for text in row.texts.values())])
    for cells in sheet.iter_rows(max_col=1 + len(texts)):
        for cell in cells:
            # Typed as text, so that a segment starting with "=" is no formula.
            cell.data_type, cell.alignment = "s", Alignment(wrap_text=True, vertical="top")
    for cell in sheet[1]:
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = 55 if cell.value in texts else 11
        if cell.value in answers:
            choices = DataValidation("list", formula1=f'"{",".join(answers[cell.value])}"', showErrorMessage=True)
            choices.add(f"{cell.column_letter}2:{cell.column_letter}{len(rows) + 1}")
            sheet.add_data_validation(choices)
    sheet.freeze_panes = "A2"
    book.save(path)


def write_sheets(folder: Path, kind: str, groups: list[list[Row]], raters: int, rng: random.Random, **key: Any) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise DataError(f"{folder} is not empty, and may hold ratings. Choose a new folder.")
    # The ids tell nothing about the system, and depend on every text, so they fit no other export's key.
    numbers = iter(
        random.Random(value_digest([vars(row) for group in groups for row in group])).sample(
            range(10**7, 10**8), sum(map(len, groups))
        )
    )
    named = [[(f"r{next(numbers)}", row) for row in group] for group in groups]
    # Nobody needs to read two equal texts. They stay in the key, and are counted apart.
    shown = [group for group in named if not group[0][1].secret.get("same")]
    if not shown:
        raise DataError("The TST model changed none of the sampled lines, so there is nothing to rate.")
    (folder / SHEETS).mkdir(parents=True)
    for rater in range(1, raters + 1):
        order = [entry for group in rng.sample(shown, len(shown)) for entry in rng.sample(group, len(group))]
        _write_workbook(folder / SHEETS / f"rater-{rater}.xlsx", dict(order), ANSWERS[kind])
    write_json(
        folder / KEY, {"kind": kind, **key, "rows": {name: row.secret for group in named for name, row in group}}
    )
