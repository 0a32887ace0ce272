"""Faithful TST: choose, on dev, how close to its input a rewrite must stay."""

import numpy as np

from tstbt.config.specs import CalibrateSpec, Workspace
from tstbt.corpus.held_out import load_sets
from tstbt.evaluation.metrics.chrf import Chrf, similarities
from tstbt.evaluation.metrics.metric import Item
from tstbt.files import link_tree, write_json
from tstbt.nmt.decoding import Translator

# No chrF reaches this, so every rewrite is refused.
REFUSE_ALL = 101.0
_THRESHOLDS = (REFUSE_ALL, *range(95, -1, -5))


def choose_threshold(
    inputs: list[str], rewrites: list[str], humans: list[str], max_loss: float
) -> tuple[float, list[dict[str, float]]]:
    """Lower the threshold until chrF against the human text would fall by more than `max_loss`."""
    chrf = Chrf()
    before, after = (
        chrf.statistics([Item("", line, (human,)) for line, human in zip(lines, humans, strict=True)])
        for lines in (inputs, rewrites)
    )
    closeness = similarities(rewrites, inputs)
    changed = np.array([line != rewrite for line, rewrite in zip(inputs, rewrites, strict=True)])
    trials = []
    for threshold in _THRESHOLDS:
        accepted = changed & (closeness >= threshold)
        score = float(chrf.corpus(np.where(accepted[:, None], after, before).sum(0)))
        trials.append({"min_similarity": threshold, "chrf": round(score, 4), "rewritten": round(accepted.mean(), 4)})
    chosen = REFUSE_ALL
    for trial in trials:
        if trials[0]["chrf"] - trial["chrf"] > max_loss:
            break
        chosen = trial["min_similarity"]
    return chosen, trials


def calibrate(spec: CalibrateSpec, space: Workspace) -> None:
    (dev,) = load_sets(spec.dev).values()
    back_translations = Translator(spec.reverse, spec.search).translate([refs[0] for refs in dev.references]).lines
    restyler = Translator(spec.model, spec.rewrite_search)
    rewrites = restyler.translate(back_translations).lines
    threshold, trials = choose_threshold(back_translations, rewrites, dev.sources, spec.max_loss)
    link_tree(spec.model, space.out)
    restyler.manifest.model_copy(update={"min_similarity": threshold}).save(space.out)
    write_json(space.out / "calibration.json", trials)
