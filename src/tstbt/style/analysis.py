"""The style tide, and for each TST model its strength and the meaning that it keeps."""

from typing import Any

from tstbt.config.specs import StyleSpec, Workspace
from tstbt.corpus.held_out import HeldOut
from tstbt.corpus.segment import Segment
from tstbt.evaluation.metrics.metric import Metric
from tstbt.evaluation.scoring import load_metric, score
from tstbt.evaluation.weights import doing_without, why_missing
from tstbt.files import read_json, write_json
from tstbt.style.classifier import StyleClassifier
from tstbt.style.texts import BACK_TRANSLATION


def _add_meaning(name: str, metric: Metric, spec: StyleSpec, texts: dict[str, Any], transfer: dict[str, Any]) -> None:
    for data, probe in texts["transfer"].items():
        segments = [Segment(target, (human,)) for target, human in zip(probe["targets"], probe["human"], strict=True)]
        outputs = [variant["lines"] for variant in probe["variants"].values()]
        values = metric.corpus(score(metric, HeldOut(segments, spec.languages), outputs).statistics.sum(1))
        for row, value in zip(transfer[data].values(), values, strict=True):
            row["meaning"][name] = round(float(value), 4)


def _changes(probe: dict[str, Any]) -> dict[str, dict[str, Any]]:
    plain = probe["variants"][BACK_TRANSLATION]["lines"]
    rows: dict[str, dict[str, Any]] = {name: {"meaning": {}} for name in probe["variants"]}
    for name, variant in probe["variants"].items():
        if name != BACK_TRANSLATION:
            rows[name]["rewritten"] = 100 * sum(map(str.__ne__, plain, variant["lines"])) / len(plain)
        if variant["refused"] is not None:
            rows[name]["refused"] = 100 * variant["refused"] / len(plain)
            rows[name]["guard"] = variant["guard"]
    return rows


def _classify(spec: StyleSpec, texts: dict[str, Any], transfer: dict[str, Any]) -> dict[str, Any]:
    from tstbt.nmt.cpu import tune_process

    tune_process(threads=1)
    folders = {getattr(spec.languages, side): folder for side, folder in spec.classifiers.items()}
    codes = list(folders)
    nature = {code: StyleClassifier(folder).nature_share for code, folder in folders.items()}
    for data, probe in texts["transfer"].items():
        for name, variant in probe["variants"].items():
            transfer[data][name]["nature"] = nature[spec.languages.source](variant["lines"])
    return {
        "classifiers": {code: read_json(folder / "accuracy.json") for code, folder in folders.items()},
        "tide": {
            code: [nature[codes[(codes.index(code) + number) % 2]](lines) for number, lines in enumerate(rounds)]
            for code, rounds in texts["tide"].items()
        },
        "human": {code: nature[code](lines) for code, lines in texts["human"].items()},
    }


def analyse_style(spec: StyleSpec, space: Workspace) -> None:
    texts = read_json(spec.texts / "texts.json")
    transfer = {data: _changes(probe) for data, probe in texts["transfer"].items()}
    _add_meaning("chrf", load_metric("chrf", spec.languages.source, None), spec, texts, transfer)
    if spec.weights:
        with doing_without(spec.weights, space.out):
            _add_meaning("bleurt", load_metric("bleurt", spec.languages.source, spec.weights), spec, texts, transfer)
    skipped = next(filter(None, map(why_missing, spec.classifiers.values())), None)
    style = {"skipped": skipped, "transfer": transfer, "transfer_data": texts["transfer_data"]}
    write_json(space.out / "style.json", style if skipped else style | _classify(spec, texts, transfer))
