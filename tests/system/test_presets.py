import random
import re

import pytest
from projects import PARAMS, Project, rows_of
from ruamel.yaml import YAML

from tstbt.files import read_json, write_lines
from tstbt.pipeline.project import preset_text

pytestmark = pytest.mark.slow
ALPHABETS = {"zh": "我你他好大小天地人山水火", "ro": "aăâîșțrem", "de": "aäöüßtrne", "en": "aeiothrsn"}
TINY = PARAMS["training"] | {"max_updates": 4, "validate_every": 4}


def small_files(folder, name, codes):
    rng = random.Random(name)
    lengths = [rng.randint(4, 7) for _ in range(40)]
    for code in codes:
        joint = "" if code == "zh" else " "
        write_lines(
            folder / f"{name}.{code}",
            (joint.join("".join(rng.choices(ALPHABETS[code], k=2)) for _ in range(n)) for n in lengths),
        )
    write_lines(folder / f"{name}.origin", codes * 20)
    return [f"{name}.{code}" for code in codes]


def shrunk(preset, folder, stand_ins):
    """The preset's own systems and graph, with small files and a tiny model swapped in."""
    params = YAML(typ="safe").load(preset_text(preset))
    codes, data = list(params["languages"].values()), params["data"]

    def pairs(name):
        return dict(zip(("source", "target"), small_files(folder, name, codes), strict=True))

    data |= {"vocabulary": 330, "bitext": pairs("bitext"), "dev": pairs("dev")}
    for name, test in data["tests"].items():
        out_of_domain = isinstance(test, dict) and test.get("out_of_domain", False)
        data["tests"][name] = pairs(name) | {"origin_file": f"{name}.origin", "out_of_domain": out_of_domain}
    for holder in (data, *data.get("domains", {}).values()):
        for role, code in zip(("mono_source", "mono_target"), codes, strict=True):
            if role in holder:
                holder[role] = small_files(folder, role, [code])
    if preset == "biomedical-deen":
        params["systems"]["faithful"] = params["systems"]["beam-med+tst-med"] | {"tst": "faithful"}
    params["training"] |= TINY
    params["helpers"]["tst"]["training"].pop("architecture", None)
    params["decoding"] = {"beam": 1, "rewrite_beam": 1, "test_beam": 1}
    params["evaluation"] |= {"models": {metric: str(stand_ins[metric]) for metric in ("comet", "bleurt")}}
    params["evaluation"]["statistics"] = PARAMS["evaluation"]["statistics"]
    if "style" in params:
        params["style"] = {"classifier": {"encoder": str(stand_ins["encoder"])}, "rounds": 2}
    return Project.make(folder, **params)


def run_to_the_end(project):
    project.call("tstbt", "run")
    params = YAML(typ="safe").load(project.folder / "params.yaml")
    rows = rows_of(project.report / "scores.csv")
    assert {row["system"] for row in rows} == set(params["systems"])
    assert {row["metric"] for row in rows} == {"bleu", "chrf", "comet", "bleurt"}
    assert len(project.runs(params["name"])) == len(params["systems"])
    report = (project.report / "report.md").read_text("utf-8")
    assert re.search(r"## Beside the paper\n\n.*\n.*\n\| bitext \| -?[\d.]+ \([\d.]+\)", report)
    return report


def test_english_german_and_its_tst_model_for_romanian(tmp_path, stand_ins):
    german = shrunk("wmt18-ende", tmp_path / "wmt18-ende", stand_ins)
    report = run_to_the_end(german)
    assert "Unweighted mean of wmt14, wmt15, wmt16, wmt17, wmt18." in report
    assert "flores (out of domain)" in report
    style = read_json(german.folder / "artifacts/style/analysis/style.json")
    assert {code: len(shares) for code, shares in style["tide"].items()} == {"en": 3, "de": 3}
    assert set(style["transfer"]["test"]["tst-direct"]["meaning"]) == {"chrf", "bleurt"}
    assert (german.report / "figures" / "style-tide.pdf").exists()
    for kind, choice in (("adequacy", "--systems=bitext,beam"), ("preference", "--tst-model=tst")):
        german.call("tstbt", "ratings", "export", choice, "--size=5", "--out", kind)
        assert "has been filled in" in german.call("tstbt", "ratings", "report", kind, succeeds=False)
    rated = read_json(german.folder / "preference/key.json")["rows"]
    write_lines(german.folder / "preference/sheets/rater-1.csv", ["id,better", *(f"{name},equal" for name in rated)])
    german.edit(
        evaluation=YAML(typ="safe").load(german.folder / "params.yaml")["evaluation"]
        | {"ratings": {"tst": "preference"}}
    )
    german.call("tstbt", "run")
    assert "| rater-1 | 0 | 5 | 0 | 0 |" in (german.report / "report.md").read_text("utf-8")

    romanian = shrunk("wmt16-enro", tmp_path / "wmt16-enro", stand_ins)
    run_to_the_end(romanian)
    assert "../wmt18-ende/artifacts/models/tst" in (romanian.folder / "dvc.lock").read_text("utf-8")


@pytest.mark.parametrize("preset", ["wmt17-zhen", "biomedical-deen"])
def test_other_presets(tmp_path, stand_ins, preset):
    project = shrunk(preset, tmp_path, stand_ins)
    run_to_the_end(project)
    assert read_json(project.folder / "artifacts/corpora/bitext/counts.json")[""]["kept"] == 40
