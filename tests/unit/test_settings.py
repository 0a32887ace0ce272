import pytest
from projects import PARAMS, params_text

from tstbt.config.params import load_params
from tstbt.errors import SettingsError


def load(tmp_path, text):
    (tmp_path / "params.yaml").write_text(text, encoding="utf-8")
    return load_params(tmp_path / "params.yaml")


def test_yaml_is_read_as_dvc_reads_it(tmp_path):
    rest = params_text(languages=None, training=None)
    params = load(
        tmp_path, f"\ufeff{rest}languages: {{source: en, target: no}}\r\ntraining: {{learning_rate: 7e-4}}\r\n"
    )
    assert params.languages.target == "no"
    assert params.training_with({}).learning_rate == 0.0007


def test_the_papers_architectures(tmp_path):
    big = load(tmp_path, params_text(training={"architecture": "big"})).training_with({"dropout": 0.3})
    assert (big.width, big.feed_forward, big.heads, big.layers, big.dropout) == (1024, 4096, 16, 6, 0.3)
    assert (big.learning_rate, big.warmup, big.batch_tokens, big.label_smoothing) == (7e-4, 4000, 4096, 0.1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"training": {"dropuot": 0.1}}, "training: unknown key 'dropuot'; the nearest valid one is 'dropout'"),
        ({"systems": {"a": {"bt": "beam", "mix": {"ration": 1}}}}, "systems.a.mix: unknown key 'ration'.*'ratio'"),
        ({"data": PARAMS["data"] | {"bitext": {"sorce": "a", "target": "b"}}}, "data.bitext: .*'source'"),
        ({"systems": {"a": {"tst": "cascade"}}}, "`tst` needs `bt`"),
        ({"systems": {"$(x)": {}}}, "should match pattern"),
        ({"mix": {"ratio": "1:2"}}, "mix.ratio: .*valid number"),
        ({"data": PARAMS["data"] | {"bitext": {"file": {"url": "https://example.org/a"}}}}, "needs a `checksum`"),
        ({"sweeps": {"s": {"systems": ["bitext"], "objective": {"data": "test"}}}}, "would spoil the test scores"),
        ({"sweeps": {"s": {"systems": ["bitxt"]}}}, "nearest valid one is 'bitext'"),
        ({"format": 2}, "format"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, changes, message):
    with pytest.raises(SettingsError, match=message):
        load(tmp_path, params_text(**changes))


def test_a_repeated_key_is_refused(tmp_path):
    with pytest.raises(SettingsError, match="duplicate key"):
        load(tmp_path, params_text() + "name: again\n")
