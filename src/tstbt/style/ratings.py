"""Reading filled rating sheets, and summing them up."""

import csv
import io
import re
import zipfile
from collections import Counter
from itertools import permutations, product
from pathlib import Path
from statistics import fmean
from typing import Any

from openpyxl import load_workbook

from tstbt.config.specs import RatingsSpec, Workspace
from tstbt.errors import DataError
from tstbt.files import read_json, write_json
from tstbt.style.sheets import ANSWERS, KEY, SHEETS

# Row id to column to answer.
Answers = dict[str, dict[str, str]]


def _cells(path: Path) -> list[list[str]]:
    if path.suffix.lower() == ".xlsx":
        try:
            rows = load_workbook(path, data_only=True).worksheets[0].values
        except (zipfile.BadZipFile, KeyError):
            raise DataError(f"{path} is not a whole .xlsx workbook.") from None
        return [["" if value is None else str(value) for value in row] for row in rows]
    if path.suffix.lower() != ".csv":
        raise DataError(f"{path}: save the sheet as .xlsx or .csv.")
    # Only ids and answers are read, and they are ASCII in every encoding that a spreadsheet gives a CSV.
    text = path.read_bytes().decode("utf-8-sig", "replace")
    header = re.search(r'^[" ]*id[" ]*([,;\t])', text, re.IGNORECASE | re.MULTILINE)
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=header[1] if header else ","))


def read_sheet(path: Path, key: dict[str, Any]) -> Answers:
    allowed = ANSWERS[key["kind"]]
    rows = enumerate(([cell.strip().lower() for cell in row] for row in _cells(path)), 1)
    header = next((row for _, row in rows if {"id", *allowed} <= set(row)), None)
    if header is None:
        raise DataError(f"{path} has no header row with the columns id and {', '.join(allowed)}.")
    answers: Answers = {}
    for number, row in rows:
        cells = dict(zip(header, row, strict=False))
        given = {column: re.sub(r"[.,]0+$", "", cells[column]) for column in allowed if cells.get(column)}
        name = cells.get("id", "")
        if not given or name == "id":
            continue
        if name not in key["rows"] or name in answers:
            raise DataError(f"{path}, row {number}: the id '{name}' is repeated, or not from this export.")
        for column, answer in given.items():
            if answer not in allowed[column]:
                raise DataError(
                    f"{path}, row {number}: {column} is '{answer}', not one of {', '.join(allowed[column])}."
                )
        answers[name] = given
    return answers


def krippendorff_alpha(units: list[list[Any]], interval: bool) -> float | None:
    """Each unit holds the answers that one row got. None if no row has two answers, or all answers are equal."""

    def distance(one: Any, other: Any) -> float:
        return (float(one) - float(other)) ** 2 if interval else one != other

    units = [unit for unit in units if len(unit) > 1]
    totals = Counter(answer for unit in units for answer in unit)
    observed = sum(distance(*pair) / (len(unit) - 1) for unit in units for pair in permutations(unit, 2))
    expected = sum(totals[one] * totals[other] * distance(one, other) for one, other in product(totals, repeat=2))
    return 1 - observed * (totals.total() - 1) / expected if expected else None


def _means(key: dict[str, Any], units: dict[str, dict[str, list[str]]]) -> dict[str, dict[str, float | None]]:
    splits = dict.fromkeys(secret["split"] for secret in key["rows"].values())
    rows: dict[str, dict[str, float | None]] = {system: {} for system in key["systems"]}
    for system, split, column in product(rows, splits, units):
        own = [name for name, secret in key["rows"].items() if secret["split"] == split and system in secret["systems"]]
        means = [fmean(map(int, units[column][name])) for name in own if units[column][name]]
        rows[system][f"{split} {column}"] = fmean(means) if means else None
    return rows


def _preferences(key: dict[str, Any], sheets: dict[str, Answers]) -> dict[str, dict[str, Any]]:
    rows = {}
    for rater, answers in sheets.items():
        counts = rows[rater] = {
            "Unchanged": sum(row["same"] for row in key["rows"].values()),
            "Equal": 0,
            "TST better": 0,
            "MT better": 0,
        }
        for name, given in answers.items():
            winner = "TST better" if given["better"] == key["rows"][name]["tst"] else "MT better"
            counts["Equal" if given["better"] == "equal" else winner] += 1
    return rows


def summarise(folder: Path) -> dict[str, Any]:
    if not (folder / KEY).is_file():
        raise DataError(f"{folder} has no {KEY}. `tstbt ratings export` writes the sheets and their key.")
    key = read_json(folder / KEY)
    sheets: dict[str, Answers] = {}
    # Spreadsheets leave lock files beside an open workbook.
    for path in sorted((folder / SHEETS).glob("[!.~]*")):
        if answers := read_sheet(path, key):
            if path.stem in sheets:
                raise DataError(f"{path.stem} has two filled sheets in {path.parent}. Remove one.")
            sheets[path.stem] = answers
    if not sheets:
        raise DataError(f"No sheet in {folder / SHEETS} has been filled in.")
    shown = [name for name, secret in key["rows"].items() if not secret.get("same")]
    units = {
        column: {name: [by[name][column] for by in sheets.values() if column in by.get(name, {})] for name in shown}
        for column in ANSWERS[key["kind"]]
    }
    is_scale = key["kind"] == "adequacy"
    if is_scale:
        title, rows, compared = "mean ratings from 1 to 5", _means(key, units), units
    else:
        title, rows = f"back-translations before and after {key['model']}", _preferences(key, sheets)
        # Agreement is on which system is better, whichever side it stood on.
        by_system = {
            name: [answer if answer == "equal" else str(answer == key["rows"][name]["tst"]) for answer in unit]
            for name, unit in units["better"].items()
        }
        compared = {"better": by_system}
    return {
        "title": title,
        "raters": len(sheets),
        "unrated": sum(len(sheets) - len(unit) for by in units.values() for unit in by.values()),
        "rows": rows,
        "agreement": {column: krippendorff_alpha(list(by.values()), is_scale) for column, by in compared.items()},
    }


def summarise_ratings(spec: RatingsSpec, space: Workspace) -> None:
    write_json(space.out / "ratings.json", summarise(spec.folder))
