from tstbt.files import write_json
from tstbt.reporting.index import write_index


def overview(title, generated):
    verdict = {"claim": "It helps", "outcome": "contradicted", "evidence": "-1.00 [-2.00, -0.50]"}
    return {
        "title": title,
        "notes": ["<b>a note"],
        "scale": "Lines: bitext 7.",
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
    for text in ("**contradicted**", "Lines: bitext 7.", "Not computed: COMET.", "&lt;b&gt;a note"):
        assert text in first


def test_a_readme_that_someone_wrote_is_kept(tmp_path):
    write_json(tmp_path / "a" / "overview.json", overview("real", generated=False))
    own = "Mes résultats\n".encode("latin-1")
    (tmp_path / "README.md").write_bytes(own)
    write_index(tmp_path, tmp_path / "lock")
    assert (tmp_path / "README.md").read_bytes() == own
