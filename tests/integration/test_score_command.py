import subprocess

import pytest
import sacrebleu
from projects import Project, rows_of
from toys import generated_pairs

from tstbt.evaluation.standalone import systems_from_names
from tstbt.files import write_lines

AWKWARD = "=<script>a|b_c%&$x$#猫.de"


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("score $(x) 'y'")
    sources, references, origins = zip(*generated_pairs(folder, "test", 80), strict=True)
    files = {
        "source": sources,
        "reference": references,
        "origins": origins,
        "bitext.de": ["", sources[1], *(" ".join(line.split()[:-2]) for line in references[2:])],
        "beam.de": [" ".join(line.split()[1:]) for line in references],
        "beam+tst.de": ["<script>alert(1)</script>", *references[1:]],
    }
    files[AWKWARD] = files["bitext.de"]
    for name, lines in files.items():
        write_lines(folder / name, lines)
    project = Project(folder)
    options = ["-l", "en-de", "--source", "source", "--reference", "reference", "--origlang", "origins"]
    project.call("tstbt", "score", *options, "--out", "out", *list(files)[3:])
    return project, files


def test_halves_are_scored_as_sacrebleu_scores_them(scored):
    project, files = scored
    rows = rows_of(project.folder / "out" / "scores.csv")
    assert list(rows[0]) == [
        "system",
        "seed",
        "test_set",
        "split",
        "metric",
        "value",
        "ci_low",
        "ci_high",
        "segments",
        "signature",
    ]
    assert {row["metric"] for row in rows} == {"bleu", "chrf"}
    row = next(row for row in rows if (row["system"], row["split"], row["metric"]) == ("beam.de", "reverse", "bleu"))
    assert float(row["value"]) == pytest.approx(
        sacrebleu.corpus_bleu(files["beam.de"][1::2], [files["reference"][1::2]]).score
    )
    assert float(row["ci_low"]) < float(row["value"]) < float(row["ci_high"])


def test_twins_and_identical_systems_are_compared(scored):
    rows = rows_of(scored[0].folder / "out" / "comparisons.csv")
    assert list(rows[0]) == ["system", "baseline", "test_set", "split", "metric", "delta", "p_value"]
    assert ("beam+tst.de", "beam.de") in {(row["system"], row["baseline"]) for row in rows}
    assert {float(row["p_value"]) for row in rows if row["system"] == f"'{AWKWARD}"} == {1}


def test_the_report_says_what_is_missing_and_keeps_text_as_text(scored):
    out = scored[0].folder / "out"
    markdown = (out / "report.md").read_text("utf-8")
    assert "COMET: not computed, because Unbabel/wmt20-comet-da" in markdown
    assert "| bitext.de | 1 | 1 |" in markdown
    assert r"=&lt;script&gt;a\|b\_c%\&\$x\$\#猫.de" in markdown
    assert "&lt;script&gt;alert" in (out / "differences.html").read_text("utf-8")
    assert not [path for path in out.glob("*.html") if "<script" in path.read_text("utf-8")]
    assert "differences.html" in (out / ".gitignore").read_text("utf-8")


def test_the_latex_compiles(scored, program):
    out = scored[0].folder / "out"
    result = subprocess.run(
        [program("pdflatex"), "-halt-on-error", "report.tex"], cwd=out, capture_output=True, input=b""
    )
    assert result.returncode == 0, result.stdout[-2000:]


def test_a_short_output_is_refused_with_both_counts(scored):
    project, files = scored
    write_lines(project.folder / "short", files["beam.de"][:-1])
    options = ["-l", "en-de", "--source", "source", "--reference", "reference", "--out", "refused", "short"]
    assert "short has 79, the test set has 80" in project.call("tstbt", "score", *options, succeeds=False)


def test_the_opposite_direction_can_be_the_reverse_half(scored):
    project, files = scored
    english, german, _ = zip(*generated_pairs(project.folder, "opposite", 20), strict=True)
    for name, lines in (("english", english), ("german", german), ("both", [*files["beam.de"], *german])):
        write_lines(project.folder / name, lines)
    opposite = ["--opposite-source", "german", "--opposite-reference", "english"]
    options = [
        "-l",
        "en-de",
        "--source",
        "source",
        "--reference",
        "reference",
        "--metrics",
        "chrf",
        "--out",
        "opposite",
    ]
    project.call("tstbt", "score", *options, *opposite, "both")
    values = {row["split"]: float(row["value"]) for row in rows_of(project.folder / "opposite" / "scores.csv")}
    assert values["original"] < values["reverse"] == 100

    same = ["--opposite-source", "reference", "--opposite-reference", "source"]
    assert "the same text" in project.call("tstbt", "score", *options, *same, "both", succeeds=False)


def test_a_table_with_origins_and_a_folder_that_holds_the_users_own_report(scored):
    project, _ = scored
    options = ["tstbt", "score", "-l", "en-de", "--source=test.tsv", "--columns=1,2,3", "--metrics=chrf", "beam.de"]
    write_lines(project.folder / "mine" / "report.md", ["my notes"])
    assert "in the way" in project.call(*options, "--out=mine", succeeds=False)
    assert (project.folder / "mine" / "report.md").read_text("utf-8") == "my notes\n"
    assert "chrF R" in project.call(*options, "--out=table")


def test_twins_are_found_by_the_whole_name():
    names = ["a/wmt.beam.de", "b/wmt.beam.de", "a/wmt.beam+tst-direct.de", "b/wmt.beam+tst.de"]
    assert [(one.tst, one.twin) for one in systems_from_names(names)[2:]] == [
        ("direct", names[0]),
        ("cascade", names[1]),
    ]
