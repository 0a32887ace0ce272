import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from toys import EN_DE

from tstbt.config.analysis import Statistics
from tstbt.corpus.held_out import HeldOut
from tstbt.corpus.segment import Segment
from tstbt.evaluation.analysis import Analysis, Column
from tstbt.evaluation.metrics import METRICS
from tstbt.evaluation.results import Output, Results, System
from tstbt.evaluation.scoring import Scored, score
from tstbt.evaluation.significance import holm
from tstbt.evaluation.verdict import judge

sentences = st.lists(st.sampled_from(["a", "the", "cat", "cat,", "sat.", "猫", "5.5"]), max_size=9).map(" ".join)
SYSTEMS = [System("bitext"), System("beam", "beam"), System("beam+tst", "beam", "cascade", twin="beam")]
SEGMENTS = 400


@given(
    rows=st.lists(st.tuples(sentences, sentences, sentences), min_size=1, max_size=6),
    language=st.sampled_from(["de", "zh"]),
)
def test_scores_and_signatures_are_sacrebleus(rows, language):
    hypotheses, *references = map(list, zip(*rows, strict=True))
    test = HeldOut([Segment("", row[1:]) for row in rows], EN_DE)
    for name, theirs in (("bleu", sacrebleu.BLEU(trg_lang=language)), ("chrf", sacrebleu.CHRF())):
        scored = score(METRICS[name](language), test, [hypotheses])
        expected = theirs.corpus_score(hypotheses, references).score
        assert METRICS[name].corpus(scored.statistics[0].sum(0)) == pytest.approx(expected, abs=1e-9)
        assert scored.statistics[0].tolist() == theirs._extract_corpus_statistics(hypotheses, references)
        sentence = getattr(sacrebleu, f"sentence_{name}")(hypotheses[0], rows[0][1:]).score
        assert language == "zh" or METRICS[name].segments(scored.statistics[0, 0]) == pytest.approx(sentence)
        assert scored.signature == str(theirs.get_signature())


@given(st.lists(st.sampled_from([*"a5.,- \xa0(", "&quot;", "<skipped>"]), max_size=30).map("".join))
def test_tokenising_word_by_word_gives_sacrebleus_tokens(line):
    assert METRICS["bleu"]("de").scorer().tokenizer(line).split() == sacrebleu.BLEU().tokenizer(line).split()


def analysis(gains, seed=0, noise=2.0, signatures=("s",), **settings):
    """Invented segment scores. `gains[system]` lists (original, reverse) for each seed."""
    rng = np.random.default_rng(seed)
    test = HeldOut([Segment("s", ("t",), "en" if n % 2 else "de") for n in range(SEGMENTS)], EN_DE)
    outputs = [Output(name, n, {}) for name, seeds in gains.items() for n in range(len(seeds))]
    shifts = np.array([np.tile(halves[::-1], SEGMENTS // 2) for seeds in gains.values() for halves in seeds])
    scored = {}
    for number, signature in enumerate(signatures):
        values = 10 * number + rng.normal(50, 10, SEGMENTS) + shifts + rng.normal(0, noise, shifts.shape)
        scored[f"set{number}"] = Scored(np.stack([values, np.ones_like(values)], -1), signature)
    results = Results(
        SYSTEMS[: len(gains)], "bitext", outputs, dict.fromkeys(scored, test), ["comet"], {"comet": scored}
    )
    return Analysis(results, Statistics(**{"resamples": 400, "shuffles": 400} | settings))


def comparison(made):
    return made.comparisons[Column(made.headline, "all", "comet")]["beam", "bitext"]


@pytest.mark.parametrize("test", ["randomisation", "bootstrap"])
def test_identical_systems_get_p_of_one(test):
    found = comparison(analysis({"bitext": [(0, 0)], "beam": [(0, 0)]}, noise=0, test=test))
    assert (found.delta, found.p_value, found.significant) == (0, 1, False)


def test_the_default_test_and_interval_keep_their_level():
    found = [
        comparison(analysis({"bitext": [(0, 0)], "beam": [(0, 0)]}, seed, resamples=100, shuffles=100))
        for seed in range(200)
    ]
    assert np.mean([one.significant for one in found]) < 0.085
    assert 0.9 < np.mean([one.low < 0 < one.high for one in found]) < 0.99


def test_a_gain_within_the_spread_of_seeds_is_not_significant():
    assert comparison(analysis({"bitext": [(0, 0)], "beam": [(1, 1)]})).significant
    baseline, gained = [-1, 0, 1], [-1, 1, 3]
    found = comparison(analysis({"bitext": [(v, v) for v in baseline], "beam": [(v, v) for v in gained]}, noise=0))
    assert found.p_value == pytest.approx(stats.ttest_ind(gained, baseline, equal_var=False).pvalue)
    assert not found.significant


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.9])


def test_sets_are_averaged_unweighted_and_only_under_one_signature():
    same = analysis({"bitext": [(0, 0)]}, signatures=("s", "s"))
    values = [same.values(Column(name, "original", "comet"), "bitext")[0] for name in ("average", "set0", "set1")]
    assert values[0] == pytest.approx(np.mean(values[1:]))
    mixed = analysis({"bitext": [(0, 0)]}, signatures=("nrefs:1", "nrefs:2"))
    assert mixed.test_sets == ["set0", "set1"]
    assert "signatures differ" in mixed.notes[0]


@pytest.mark.parametrize(
    ("beam", "restyled", "noise", "outcomes"),
    [
        ((1, 5), (3, 5), 0.5, ["supported", "supported", "supported"]),
        ((5, 1), (3, -1), 0.5, ["contradicted", "contradicted", "contradicted"]),
        ((-5, -2), (-5, -2), 0, ["contradicted", "inconclusive", "supported"]),
        ((0, 0), (0, 0), 20, ["inconclusive", "inconclusive", "inconclusive"]),
    ],
)
def test_verdicts(beam, restyled, noise, outcomes):
    made = analysis({"bitext": [(0, 0)], "beam": [beam], "beam+tst": [restyled]}, noise=noise)
    assert [verdict.outcome for verdict in judge(made, "comet")] == outcomes
