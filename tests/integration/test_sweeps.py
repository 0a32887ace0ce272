import os
import signal
import subprocess
import sys

import optuna
import pytest
import servers
from toys import EN_DE, run, workspace

from tstbt.config import specs
from tstbt.config.analysis import Budget, Objective
from tstbt.config.method import Search
from tstbt.corpus.held_out import HeldOut
from tstbt.corpus.segment import Segment
from tstbt.errors import SettingsError
from tstbt.files import read_json, write_json
from tstbt.sweep import points, storage
from tstbt.sweep.pruning import lags_for_good
from tstbt.sweep.study import run_sweep


@pytest.fixture
def spec(toy, tmp_path, monkeypatch):
    monkeypatch.setenv("TSTBT_TRIAL_WORKERS", "1")
    pairs = zip(toy.lines("dev", "source")[:8], toy.lines("dev", "target"), strict=False)
    HeldOut([Segment(source, (target,), "en") for source, target in pairs], EN_DE).save(tmp_path / "dev" / "dev")
    write_json(tmp_path / "dev" / "counts.json", {"dev": {}})
    parts = [toy.part("dev", label="bitext"), toy.part("bitext", label=specs.BT_LABEL)]
    return specs.SweepSpec(
        name="study",
        base=toy.spec(layers=1, warmup=2, max_updates=8, validate_every=2).model_copy(update={"parts": parts}),
        current={"training.dropout": 0.1, "mix.ratio": 1.5},
        space={"training.dropout": {"low": 0, "high": 0.15, "step": 0.05}, "mix.ratio": [1, 2]},
        sampler="tpe",
        budget=Budget(trials=3),
        objective=Objective(metric="perplexity"),
        prune=False,
        dev=tmp_path / "dev",
        search=Search(beam=1),
    )


def study(spec, folder, **changes):
    return read_json(run(run_sweep, spec.model_copy(update=changes), folder) / "study.json")


def test_a_larger_budget_extends_a_pulled_study_without_repeats(spec, tmp_path):
    first = study(spec, tmp_path / "here" / "key")
    assert first["trials"][0]["point"] == spec.current
    storage.restore(tmp_path / "there" / "key", first)
    more = study(spec, tmp_path / "there" / "key", budget=Budget(trials=50))
    assert more["trials"][:3] == first["trials"]
    tried = [tuple(trial["point"].values()) for trial in more["trials"][1:]]
    assert sorted(tried) == [(dropout, ratio) for dropout in (0, 0.05, 0.1, 0.15) for ratio in (1, 2)]
    assert more["trials"][more["best"]]["value"] == min(trial["value"] for trial in more["trials"])
    assert set(more["importances"]) == set(spec.current)


def test_a_hopeless_trial_is_pruned(spec, tmp_path):
    key = "training.learning_rate"
    changes = {
        "space": {key: [8e-3, 1e-6]},
        "current": {key: 8e-3},
        "sampler": "grid",
        "budget": Budget(),
        "prune": True,
    }
    made = study(spec, tmp_path / "key", objective=Objective(metric="chrf", split="original"), **changes)
    assert [(trial["state"], trial["updates"]) for trial in made["trials"]] == [("complete", 8), ("pruned", 4)]
    assert made["objective"] == "dev original chrF"


def test_a_slow_starter_that_catches_up_is_spared():
    def curve(*perplexities):
        return [{"update": 100 * step, "dev_perplexity": value} for step, value in enumerate(perplexities, 1)]

    leader = curve(40, 20, 14, 12)
    assert lags_for_good(curve(50, 26, 18), leader, warmup=100)
    assert not lags_for_good(curve(60, 28, 17), leader, warmup=100)
    assert not lags_for_good(curve(50, 26, 18), leader, warmup=300)


def test_an_impossible_sweep_is_refused_before_any_trial(spec, tmp_path):
    with pytest.raises(SettingsError, match="largest possible ratio is 25"):
        study(spec, tmp_path / "key", space={"training.dropout": [0.1], "mix.ratio": [1, 26]})
    with pytest.raises(SettingsError, match="no reverse half"):
        study(spec, tmp_path / "key", objective=Objective(split="reverse"))
    assert not (tmp_path / "key" / storage.DATABASE).exists()


def worker(spec, folder, **variables):
    code = (
        "import sys, pathlib, toys; from tstbt.config.specs import SweepSpec; from tstbt.sweep.study import Search;"
        "Search(SweepSpec.model_validate_json(sys.argv[1]), toys.workspace(pathlib.Path(sys.argv[2]))).work()"
    )
    variables |= {"PYTHONPATH": os.path.dirname(servers.__file__)}  # noqa: PTH120
    return subprocess.Popen([sys.executable, "-c", code, spec.model_dump_json(), folder], env=os.environ | variables)


@pytest.mark.slow
def test_a_killed_trial_resumes_from_its_checkpoint(spec, tmp_path, capfd):
    spec = spec.model_copy(
        update={"base": points.apply(spec.base, {"training.max_updates": 60, "training.patience": 99})}
    )
    killed = worker(spec, tmp_path / "killed")
    servers.eventually((workspace(tmp_path / "killed").scratch / "trial-1" / "previous.pt").exists, pause=0.002)
    killed.send_signal(signal.SIGKILL)
    killed.wait()
    resumed, calm = (study(spec, tmp_path / name)["trials"] for name in ("killed", "calm"))
    assert "Resuming from update" in capfd.readouterr().err
    assert [(t["state"], t["point"], t["curve"]) for t in resumed] == [
        ("complete", t["point"], t["curve"]) for t in calm
    ]


@pytest.mark.slow
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_four_workers_start_a_new_study_at_once(spec, tmp_path, program, database, request):
    url = f"sqlite:///{tmp_path / 'key' / storage.DATABASE}"
    if database == "postgresql":
        server = servers.postgresql(program)
        url = server.__enter__()
        request.addfinalizer(lambda: server.__exit__(None, None, None))
    spec = spec.model_copy(update={"budget": Budget(trials=7)})
    workers = [worker(spec, tmp_path / "key", TSTBT_OPTUNA_URL=url) for _ in range(4)]
    assert [one.wait() for one in workers] == [0] * 4
    stored = optuna.load_study(study_name=None, storage=url.replace("postgresql:", "postgresql+psycopg:"))
    assert [trial.state.name for trial in stored.trials] == ["COMPLETE"] * 7
    assert len({str(trial.user_attrs["point"]) for trial in stored.trials}) == 7


def test_the_study_opens_in_optuna_dashboard(spec, tmp_path):
    from optuna_dashboard import wsgi
    from werkzeug.test import Client

    study(spec, tmp_path / "key")
    dashboard = Client(wsgi(f"sqlite:///{tmp_path / 'key' / storage.DATABASE}"))
    (listed,) = dashboard.get("/api/studies").json["study_summaries"]
    assert len(dashboard.get(f"/api/studies/{listed['study_id']}").json["trials"]) == 3
