import checkpoints
import numpy as np
import pytest

from tstbt.errors import WeightsUnavailableError
from tstbt.evaluation.metrics.metric import Item
from tstbt.evaluation.scoring import load_metric
from tstbt.evaluation.weights import describe, doing_without, weights_for_stage


@pytest.mark.parametrize(("metric", "folder"), [("comet", "comet"), ("comet", "old-comet"), ("bleurt", "bleurt")])
def test_scores_equal_the_librarys_own(toy, stand_ins, metric, folder):
    sources, references = toy.lines("dev", "source")[:12], toy.lines("dev", "target")[:12]
    hypotheses = ["", sources[1], "Der Mann " * 400, *references[2:11]]
    triples = list(zip(sources, hypotheses, references, strict=True))
    expected = getattr(checkpoints, f"{metric}_predictor")(stand_ins[folder])(triples)
    items = [Item(source, hypothesis, (reference,)) for source, hypothesis, reference in triples]
    both = Item(sources[0], "", (references[0], references[0]))
    found = load_metric(metric, "de", describe(str(stand_ins[folder]))).statistics([*items, both])
    assert np.std(expected) > 1e-3
    assert found[:, 0] / 100 == pytest.approx([*expected, expected[0]], abs=1e-5)
    assert np.flatnonzero(found[:, 2]).tolist() == [2]


def test_a_comet_checkpoint_that_lacks_a_weight_is_refused(stand_ins, tmp_path):
    folder = checkpoints.build_comet(tmp_path, stand_ins["encoder"], without="estimator.ff.0.weight")
    with pytest.raises(WeightsUnavailableError, match="lacks 1 weights"):
        load_metric("comet", "de", describe(str(folder))).statistics([Item("a", "b", ("c",))])


def test_a_stage_reruns_only_when_missing_weights_have_arrived(tmp_path):
    folder, out = tmp_path / "weights", tmp_path / "out"

    def planned():
        return weights_for_stage(str(folder), False, out)

    first = planned()
    with doing_without(first, out):
        raise WeightsUnavailableError("absent")
    assert planned() == first

    folder.mkdir()
    second = planned()
    assert second != first
    with doing_without(second, out):
        pass
    folder.rmdir()
    assert planned() == second, "a colleague without the weights keeps the pulled scores"
