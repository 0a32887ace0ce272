from tstbt.files import write_json, write_text
from tstbt.reporting.index import write_index


def overview(title, generated):
    verdict = {"claim": "It helps", "outcome": "contradicted", "evidence": "-1.00 [-2.00, -0.50]"}
    verdict["others"] = {"chrF": "inconclusive"}
    return {
        "title": title,
        "notes": ["<b>a note"],
        "scale": "Lines: bitext 7.",
        "warnings": ["Tuned unequally."],
        "generated": generated,
        "not_computed": {"COMET": "no weights"},
        "basis": "Judged by BLEU.",
        "verdicts": [verdict],
    }


def test_real_experiments_lead_with_their_verdicts_and_limits(tmp_path):
    write_json(tmp_path / "a" / "overview.json", overview("made up", generated=True))
    write_json(tmp_path / "z z" / "overview.json", overview("real", generated=False))
    write_index(tmp_path, tmp_path / "lock")
    first, second = (tmp_path / "README.md").read_text("utf-8").split("\n## ")[1:]
    assert first.startswith("[real](z%20z/report.md)")
    assert second.startswith("[made up](a/report.md)")
    for text in ("**contradicted**", "Lines: bitext 7.", "Not computed: COMET.", "Tuned unequally.", "&lt;b&gt;a note"):
        assert text in first
    assert "| By chrF |" in first
    assert "| inconclusive |" in first


def test_a_damaged_overview_is_named_and_costs_no_other(tmp_path, capfd):
    write_json(tmp_path / "a" / "overview.json", overview("real", generated=False))
    write_text(tmp_path / "b" / "overview.json", "<<<<<<< a merge conflict")
    write_index(tmp_path, tmp_path / "lock")
    assert "[real]" in (tmp_path / "README.md").read_text("utf-8")
    assert "b/overview.json is damaged" in capfd.readouterr().err


def test_a_readme_that_someone_wrote_is_kept(tmp_path):
    write_json(tmp_path / "a" / "overview.json", overview("real", generated=False))
    own = "Mes résultats\n".encode("latin-1")
    (tmp_path / "README.md").write_bytes(own)
    write_index(tmp_path, tmp_path / "lock")
    assert (tmp_path / "README.md").read_bytes() == own
