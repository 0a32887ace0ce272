import contextlib
import shlex
import shutil
import sys
import zipfile
from importlib.util import find_spec

import pytest
from projects import PARAMS, Project
from ruamel.yaml import YAML
from toys import generated_pairs

from tstbt.config.specs import FetchSpec
from tstbt.corpus.fetch import listing_of
from tstbt.errors import ModelError, SettingsError
from tstbt.files import write_lines
from tstbt.nmt import installation
from tstbt.pipeline import checking
from tstbt.pipeline.plan import Plan
from tstbt.pipeline.project import create, own_data_text, preset_text
from tstbt.reporting.paper import printed_figures


@pytest.mark.parametrize(
    ("preset", "systems", "supplied"),
    [
        ("wmt18-ende", 13, "data/iwslt14.test.en"),
        ("wmt17-zhen", 9, "data/cwmt.zh"),
        ("wmt16-enro", 13, "data/europarl-v8.ro-en.ro"),
        ("biomedical-deen", 3, "data/biomedical.en"),
    ],
)
def test_a_paper_preset_yields_its_graph_and_stops_before_any_work(tmp_path, preset, systems, supplied):
    plan = create(tmp_path, preset_text(preset))
    params, stages = plan.params, plan.stages.by_name
    figures = printed_figures(params.evaluation.paper_tables, f"{params.languages.source}-{params.languages.target}")
    assert set(params.systems) == {system for column in figures.values() for system in column}
    assert len([name for name in stages if name.startswith("translate-")]) == systems
    assert {column.test_set for column in figures} <= {*params.data.tests, "average"}
    output = Project(tmp_path).call("dvc", "repro", succeeds=False)
    assert supplied in output
    for path in plan.outside_inputs():
        write_lines(tmp_path / path, ["text"])
    assert "require_weights" in Project(tmp_path).call("dvc", "repro", succeeds=False)
    assert not (tmp_path / "artifacts" / "raw").exists()


@pytest.mark.slow
def test_the_ids_in_the_paper_presets_are_in_the_indexes(tmp_path):
    for preset in ("wmt18-ende", "wmt17-zhen", "wmt16-enro", "biomedical-deen"):
        plan = create(tmp_path / preset, preset_text(preset))
        fetches = [stage.spec for stage in plan.stages.by_name.values() if isinstance(stage.spec, FetchSpec)]
        for corpus in (corpus for fetch in fetches for corpus in fetch.corpora if not corpus.is_local):
            listing = listing_of(corpus, plan.params.languages)
            assert listing.get("source", listing.get("file"))["url"].startswith("http")
            if corpus.mtdata and "source" in listing:
                code = {"en": (".en", "eng"), "de": (".de", "deu"), "zh": (".zh",)}[plan.params.languages.source]
                assert any(part in listing["source"]["member"][-16:] for part in code)


def test_init_from_ones_own_files_then_check(tmp_path):
    rows = generated_pairs(tmp_path, "all", 900)
    for column, name in enumerate(("my text.en", "my text.de")):
        write_lines(tmp_path / name, (row[column] for row in rows))
    files = ["--bitext", "my text.en", "--bitext", "my text.de", "--mono-target", "my text.de"]
    Project(tmp_path).call("tstbt", "init", "new", "-l", "en-de", *files)
    project = Project(tmp_path / "new")
    assert list(YAML(typ="safe").load(project.folder / "params.yaml")["systems"]) == ["bitext", "beam"]
    output = project.call("tstbt", "check")
    assert "train-beam-s1" in output
    assert "not computed" in output
    assert "already exists" in project.call("tstbt", "init", ".", succeeds=False)
    assert project.call("dvc", "config", "core.analytics").strip() == "false"


def test_init_from_an_archive_names_its_members_and_reads_a_plain_one_as_columns(tmp_path):
    with zipfile.ZipFile(tmp_path / "pairs.zip", "w") as archive:
        archive.writestr("about.txt", "Not a corpus.")
        archive.writestr("pairs.txt", "".join(f"one {n}\teins {n}\n" for n in range(900)))
    command = ["tstbt", "init", "new", "-l", "en-de", "--bitext", "pairs.zip"]
    assert "about.txt, pairs.txt" in Project(tmp_path).call(*command, succeeds=False)
    Project(tmp_path).call(*command, "--member", "pairs.txt")
    assert "Ready" in Project(tmp_path / "new").call("tstbt", "check")


def test_init_applies_a_format_only_where_the_ending_names_none(tmp_path):
    for name, line in (("a.txt", "one,eins"), ("b.tsv", "yes, sir\tja")):
        write_lines(tmp_path / name, [line])
    given = {
        "bitext": [tmp_path / "a.txt"],
        "test": [tmp_path / "b.tsv"],
        "dev": [],
        "mono_target": [],
        "mono_source": [],
    }
    data = YAML(typ="safe").load(own_data_text(tmp_path, {}, given, "csv", None))["data"]
    assert (data["bitext"]["format"], data["tests"]["test"]) == ("csv", {"file": "b.tsv"})
    with pytest.raises(SettingsError, match="one side only"):
        own_data_text(tmp_path, {}, given, None, None)


def test_check_finds_a_late_misalignment_and_too_little_disk(tmp_path, monkeypatch):
    write_lines(tmp_path / "a.en", ["a"] * 60_000)
    write_lines(tmp_path / "a.de", ["b"] * 60_001)
    Project.make(tmp_path, data=PARAMS["data"] | {"bitext": {"source": "a.en", "target": "a.de"}})
    usage = shutil.disk_usage(tmp_path)._replace(free=1 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with contextlib.chdir(tmp_path):
        _, findings = checking.check(Plan.load())
    assert findings.errors[0] == "Line counts differ: a.en has 60,000, a.de has 60,001."
    assert "1 MB are free" in findings.errors[1]


def test_a_copied_experiment_cannot_overwrite_the_report_of_its_original(tmp_path):
    Project.make(tmp_path)
    (tmp_path / "pipelines" / "copy").mkdir(parents=True)
    shutil.copy(tmp_path / "params.yaml", tmp_path / "pipelines" / "copy")
    with contextlib.chdir(tmp_path / "pipelines" / "copy"), pytest.raises(SettingsError, match="'trial' is taken"):
        Plan.load()


def test_a_missing_fairseq_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setattr(installation, "find_spec", lambda name: find_spec(f"no_{name}"))
    with pytest.raises(ModelError) as raised:
        installation.require_fairseq()
    command = shlex.split(str(raised.value).splitlines()[-1])
    assert command == [sys.executable, "-m", "pip", "install", "--no-deps", "fairseq==0.12.2"]
