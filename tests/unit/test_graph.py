import ast
from pathlib import Path

import pytest
from projects import PARAMS

from tstbt.config.params import Params
from tstbt.config.specs import Weights
from tstbt.errors import SettingsError
from tstbt.pipeline import dvc_file
from tstbt.pipeline.fingerprint import structure
from tstbt.pipeline.graph import build_graph
from tstbt.pipeline.plan import spec_text
from tstbt.pipeline.results import unequal_tuning

NINE = {"bitext": {}} | {
    bt + suffix: {"bt": bt} | tst
    for bt in ("beam", "sampling", "noised", "tagged")
    for suffix, tst in (("", {}), ("+tst", {"tst": "cascade"}))
}


def graph(**changes):
    params = Params.model_validate(PARAMS | {"systems": NINE} | changes)
    return build_graph(params, Path("reports"), lambda name, _: Weights(name=name))


def changed_specs(before, after):
    texts = [{name: spec_text(stage) for name, stage in one.by_name.items()} for one in (before, after)]
    return {name for name, text in texts[1].items() if texts[0].get(name) != text} - {"report", "publish"}


def test_shared_work_appears_once():
    names = list(graph().by_name)
    assert [name for name in names if name.startswith("decode")] == [
        *("decode-beam", "decode-forward", "decode-round-trip", "decode-beam+tst"),
        *("decode-sampling", "decode-sampling+tst"),
    ]
    assert len([name for name in names if name.startswith("train")]) == 11


def test_only_what_the_systems_need_is_listed():
    names = " ".join(graph(systems={"bitext": {}}).by_name)
    assert "mono" not in names
    assert "reverse" not in names


def test_the_noise_rate_reaches_only_the_noise_stages():
    assert changed_specs(graph(), graph(noise={"delete": 0.2})) == {"noise-beam", "noise-beam+tst"}


def test_where_stages_run_is_in_no_spec():
    assert not changed_specs(graph(), graph(execution={"executor": "slurm", "cores": 8}))


def test_tuning_the_bitext_system_leaves_the_round_trips_alone():
    tuned = graph(systems=NINE | {"bitext": {"training": {"dropout": 0.3}}})
    assert changed_specs(graph(), tuned) == {"train-bitext-s1", "translate-bitext-s1", "score-bleu", "score-chrf"}


def test_twins_differ_only_in_their_synthetic_source():
    stages = graph().by_name
    for name in ("beam", "sampling", "noised", "tagged"):
        plain, restyled = (stages[f"train-{name}{suffix}-s1"].spec for suffix in ("", "+tst"))
        assert plain.parts[1].source != restyled.parts[1].source
        same = restyled.parts[1].model_copy(update={"source": plain.parts[1].source})
        assert restyled.model_copy(update={"parts": [restyled.parts[0], same]}) == plain
    assert stages["noise-beam+tst"].spec.text.folder == stages["decode-beam+tst"].out


def test_direct_tst_reads_natural_text_first_and_then_learns_to_write_it():
    stages = graph(systems={"d": {"bt": "beam", "tst": "direct"}}).by_name
    first, second = stages["train-tst-direct-start"], stages["train-tst-direct"].spec
    folders = [(spec.parts[0].source.folder.name, spec.parts[0].target.folder.name) for spec in (first.spec, second)]
    assert folders == [("mono-target", "beam"), ("forward", "mono-source")]
    assert (second.start_from, second.freeze_encoder) == (first.out, True)


def test_unequal_tuning_is_reported():
    report = graph(systems=NINE | {"beam": {"bt": "beam", "training": {"dropout": 0.3}}}).by_name["report"].spec
    (warning,) = unequal_tuning(report, {"beam": 12})
    assert "training.dropout is 0.1 and 0.3" in warning
    assert "0 and 12 sweep trials" in warning


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"noise": {"delte": 0.1}}, "nearest valid one is 'delete'"),
        ({"noise": {"blank": 2}}, "between 0 and 1"),
        ({"evaluation": {"metrics": ["blue"]}}, "nearest valid one is 'bleu'"),
        ({"data": PARAMS["data"] | {"mono_source": None}}, "data.mono_source is missing"),
        ({"sweeps": {"s": {"systems": ["beam"], "space": {"dropout": [0.1]}}}}, "'training.dropout'"),
        ({"sweeps": {"s": {"systems": ["beam"], "space": {"training.dropout": [0.1, 2]}}}}, "less than 1"),
        ({"sweeps": {"s": {"systems": ["bitext"], "space": {"mix.ratio": [1]}}}}, "would change nothing"),
    ],
)
def test_an_impossible_graph_is_refused(changes, message):
    with pytest.raises(SettingsError, match=message):
        graph(**changes)


def test_users_paths_never_reach_a_command():
    text = dvc_file.render(graph(data=PARAMS["data"] | {"bitext": "my $(rm x) 'data'.tsv"}))
    assert "my $(rm x)" in text
    assert all(line.count(" ") == 7 and "$" not in line for line in text.splitlines() if "cmd:" in line)


def test_the_code_fingerprint_is_blind_to_comments_and_layout_only():
    plain = structure(ast.parse("def f(x):\n    return x + 1\n"))
    assert structure(ast.parse('"""Doc."""\ndef f(x):\n    """Adds."""\n    # why\n    return (x+1)\n')) == plain
    assert structure(ast.parse("def f(x):\n    return x + 2\n")) != plain


def test_a_twin_has_the_same_settings_if_any_system_does():
    more = {"mix": {"ratio": 0.4}}
    systems = NINE | {"beam-more": {"bt": "beam"} | more, "beam+tst-more": {"bt": "beam", "tst": "cascade"} | more}
    rows = graph(systems=systems).by_name["report"].spec.rows
    assert (rows["beam+tst"].twin, rows["beam+tst-more"].twin) == ("beam", "beam-more")
