"""Faithful TST: learn what looks natural, and choose on dev how close to its input a rewrite must stay."""

import numpy as np

from tstbt.augment import naturalness
from tstbt.augment.rewriting import Offer, accept, offers
from tstbt.config.specs import CalibrateSpec, Workspace
from tstbt.corpus.held_out import HeldOut, load_sets
from tstbt.corpus.segment import Segment
from tstbt.evaluation.metrics.chrf import Chrf
from tstbt.evaluation.scoring import score
from tstbt.files import link_tree, stored_lines, write_json
from tstbt.nmt.decoding import Translator
from tstbt.nmt.model_folder import Manifest

# No chrF reaches this, so every rewrite is refused.
REFUSE_ALL = 101
_THRESHOLDS = (*range(REFUSE_ALL, 69, -1), *range(65, -1, -5))


def choose_threshold(
    lines: list[str], offered: list[list[Offer]], humans: HeldOut, max_loss: float
) -> tuple[float, list[dict[str, float]]]:
    """Lower the threshold until chrF against the human text would fall by more than `max_loss`."""
    versions = [accept(lines, offered, threshold) for threshold in _THRESHOLDS]
    scores = Chrf.corpus(score(Chrf(), humans, versions).statistics.sum(1))
    trials = [
        {"min_similarity": threshold, "chrf": round(value, 4), "rewritten": sum(map(str.__ne__, lines, version))}
        for threshold, value, version in zip(_THRESHOLDS, scores.tolist(), versions, strict=True)
    ]
    tolerable = np.logical_and.accumulate(scores[0] - scores <= max_loss)
    return _THRESHOLDS[tolerable.sum() - 1], trials


def calibrate(spec: CalibrateSpec, space: Workspace) -> None:
    (dev,) = load_sets(spec.dev).values()
    link_tree(spec.model, space.out)
    weights = naturalness.learn(stored_lines(spec.natural.file()), stored_lines(spec.round_trip.file()))
    np.save(space.out / naturalness.FILE, weights)
    manifest = Manifest.load(spec.model)
    manifest.model_copy(update={"min_similarity": REFUSE_ALL}).save(space.out)

    lines = Translator(spec.reverse, spec.search).translate([texts[0] for texts in dev.references]).lines
    offered = offers(space.out, lines, Translator(space.out, spec.rewrite_search).translate(lines).candidates)
    humans = HeldOut([Segment("", (source,)) for source in dev.sources], dev.languages)
    threshold, trials = choose_threshold(lines, offered, humans, spec.max_loss)
    manifest.model_copy(update={"min_similarity": float(threshold)}).save(space.out)
    write_json(space.out / "calibration.json", trials)
