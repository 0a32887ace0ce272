"""The answers here are filled in by the tests."""

import csv
import random

import pytest
from openpyxl import load_workbook
from toys import EN_DE

from tstbt.corpus.held_out import HeldOut
from tstbt.corpus.segment import Segment
from tstbt.errors import DataError
from tstbt.style import sheets
from tstbt.style.ratings import krippendorff_alpha, summarise


@pytest.fixture
def exported(tmp_path):
    test = HeldOut([Segment(f"=1+{n}", ("Größe",), "en" if n % 2 else "de") for n in range(20)], EN_DE)
    outputs = {"bitext": {"t": [f"poor {n}" for n in range(20)]}, "beam": {"t": [f"good {n}" for n in range(20)]}}
    rng = random.Random(1)
    sheets.write_sheets(
        tmp_path, "adequacy", sheets.adequacy_rows({"t": test}, outputs, 6, rng), 2, rng, systems=list(outputs)
    )
    return tmp_path


def rows_in(path):
    return [list(row) for row in load_workbook(path).active.values]


def fill(folder, rater, answer, encoding="utf-8-sig", delimiter=","):
    header, *rows = rows_in(folder / "sheets" / f"rater-{rater}.xlsx")
    with (folder / "sheets" / f"rater-{rater}.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [["Ratings"], header, *(row[:4] + answer(row) for row in rows), []]
        )


def test_sheets_are_blind_shuffled_and_hold_no_formula(exported):
    first, second = (rows_in(exported / "sheets" / f"rater-{n}.xlsx") for n in (1, 2))
    assert len(first) == 1 + 2 * 6 * 2
    assert first != second
    assert sorted(first) == sorted(second)
    assert "beam" not in str(first)
    assert len({row[3][:4] for row in first[1::2]}) == 2
    assert load_workbook(exported / "sheets" / "rater-1.xlsx").active["B2"].data_type == "s"
    with pytest.raises(DataError, match="not empty"):
        sheets.write_sheets(exported, "adequacy", [], 1, random.Random())


@pytest.mark.parametrize(("encoding", "delimiter"), [("cp1252", ";"), ("utf-8", "\t"), ("utf-8-sig", ",")])
def test_means_from_sheets_as_spreadsheets_save_them(exported, encoding, delimiter):
    fill(exported, 1, lambda row: ["5,0", " 4"] if "good" in row[3] else ["2", ""], encoding, delimiter)
    book = load_workbook(exported / "sheets" / "rater-2.xlsx")
    for row in book.active.iter_rows(min_row=2):
        row[4].value = 5 if "good" in row[3].value else 2.0
    book.save(exported / "sheets" / "rater-2.xlsx")
    summary = summarise(exported)
    assert summary["rows"]["beam"] == {
        f"{half} {what}": mean for half in ("original", "reverse") for what, mean in (("adequacy", 5), ("fluency", 4))
    }
    assert summary["rows"]["bitext"]["reverse adequacy"] == 2
    assert (summary["raters"], summary["unrated"], summary["agreement"]) == (2, 36, {"adequacy": 1, "fluency": None})


def test_a_rating_off_the_scale_is_located(exported):
    fill(exported, 1, lambda _: ["7", "3"])
    with pytest.raises(DataError, match=r"rater-1\.csv, row 3: adequacy is '7'"):
        summarise(exported)


def test_preferences_are_counted_whichever_side_tst_stood_on(tmp_path):
    rng = random.Random(1)
    groups = sheets.preference_rows(["human"] * 10, ["plain"] * 10, ["restyled"] * 7 + ["plain"] * 3, 10, rng)
    sheets.write_sheets(tmp_path, "preference", groups, 1, rng, model="tst")
    fill(tmp_path, 1, lambda row: ["Equal" if row[2] == row[3] else "A" if row[2] == "restyled" else "B"])
    assert summarise(tmp_path)["rows"] == {"rater-1": {"Unchanged": 3, "Equal": 0, "TST better": 7, "MT better": 0}}


def test_krippendorffs_alpha_on_a_case_worked_by_hand():
    assert krippendorff_alpha([["a", "a"], ["a", "b"], ["b", "b"], ["a"]], interval=False) == pytest.approx(
        1 - 2 * 5 / 18
    )
    assert krippendorff_alpha([[1, 2], [3, 3]], interval=True) == pytest.approx(1 - 2 * 3 / 22)
