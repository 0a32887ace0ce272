import pytest
from projects import params_text

from tstbt.config.params import load_params
from tstbt.sweep.promote import promote

POINT = {"training.dropout": 0.25, "mix.ratio": 2}


def promoted(tmp_path, systems, newline="\n"):
    path = tmp_path / "params.yaml"
    path.write_text(f"# head\n{params_text(systems=None)}\n{systems}seeds:   [ 1 ]  # odd spacing\n", newline=newline)
    before = path.read_bytes().decode()
    promote(path, "beam", POINT)
    return before, path.read_bytes().decode(), load_params(path).systems


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_systems_line_changes(tmp_path, newline):
    before, after, _ = promoted(
        tmp_path, "systems:\n    beam: {bt: beam}\n    # why\n    bitext: {}  # base\n", newline
    )
    assert after == before.replace("{bt: beam}", "{bt: beam, training: {dropout: 0.25}, mix: {ratio: 2}}")


@pytest.mark.parametrize(
    "systems",
    [
        "systems:\n  beam:  # a\n    bt: beam\n    training:\n      layers: 3\n      dropout: 0.1  # b\n  other:\n",
        "systems:\n  other: {training: &shared {layers: 3}}\n  beam: {bt: beam, training: *shared}  # mine\n",
        "systems:\n  other: &all {bt: beam, training: {layers: 3}}  # mine\n  beam: {<<: *all}\n",
        "systems: {other: {}, beam: {bt: beam, training: {layers: 3}}}  # mine\n",
    ],
)
def test_other_layouts_keep_comments_and_other_systems(tmp_path, systems):
    before, after, loaded = promoted(tmp_path, systems)
    assert (loaded["beam"].training, loaded["beam"].mix) == ({"layers": 3, "dropout": 0.25}, {"ratio": 2})
    assert "dropout" not in loaded["other"].training
    assert after.count("# ") == before.count("# ")
