"""bitext, beam and beam+tst from raw Multi30k text. Both sides train every model for the same number of updates."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks import stock
from benchmarks.harness import Result, bleu, lines_of, peer, timed
from tstbt.config.specs import TrainSpec
from tstbt.files import read_json, write_lines
from tstbt.pipeline.project import create

_PARAMS = {
    "name": "grid",
    "languages": {"source": "en", "target": "de"},
    "systems": {"bitext": {}, "beam": {"bt": "beam"}, "beam+tst": {"bt": "beam", "tst": "cascade"}},
    "data": {
        "vocabulary": 2000,
        "bitext": {"source": "bitext.en", "target": "bitext.de"},
        "dev": {"source": "dev.en", "target": "dev.de"},
        "tests": {"test": {"source": "test.en", "target": "test.de"}},
        "mono_source": "mono.en",
        "mono_target": "mono.de",
    },
    "training": {"architecture": "small", "warmup": 100, "max_updates": 300, "validate_every": 150},
    "evaluation": {"metrics": ["bleu"]},
}
_TEXTS = {
    "bitext": ("task1/train", 5000),
    "dev": ("task1/val", 300),
    "test": ("task1/test_2018_flickr", 1071),
    "mono": ("task2/train.1", -3000),
}


class _StockRun:
    """The same steps with stock commands, one after another on all cores. It skips cleaning and the report."""

    def __init__(self, folder: Path, spec: TrainSpec, texts: dict[str, list[str]]) -> None:
        self.folder, self.spec, self.texts, self.steps = folder, spec, texts, 0
        self.seconds = peer(folder, "learn", _PARAMS["data"]["vocabulary"], "bitext.en", "bitext.de")[0]
        pieces = (folder / "spm.vocab").read_text("utf-8").splitlines()[3:]
        write_lines(folder / "dict.txt", (f"{line.split()[0]} 1" for line in pieces))

    def train(self, name: str, sources: list[str], targets: list[str], dev: tuple[list[str], list[str]]) -> None:
        files = {f"{name}.source": sources, f"{name}.target": targets, "valid.source": dev[0], "valid.target": dev[1]}
        for file, lines in files.items():
            write_lines(self.folder / file, lines)
        self.seconds += peer(self.folder, "encode", "spm.model", *files)[0]
        options = [
            f"--trainpref=pieces-{name}",
            "--validpref=pieces-valid",
            "--joined-dictionary",
            "--srcdict=dict.txt",
        ]
        self.seconds += stock.preprocess(self.folder, name, *options) + stock.train(self.folder, name, self.spec)[0]

    def translate(self, model: str, lines: list[str]) -> list[str]:
        self.steps += 1
        name, folder = f"input{self.steps}", self.folder
        write_lines(folder / f"{name}.source", lines)
        self.seconds += stock.binarise_for_decoding(folder, name, folder / "spm.model", folder / "dict.txt")
        seconds, output = stock.generate(folder, name, folder / model / "model" / "checkpoint_best.pt", "--beam=5")
        self.seconds += seconds
        return output

    def scores(self) -> list[float]:
        texts = self.texts
        english, german, dev = texts["bitext.en"], texts["bitext.de"], (texts["dev.en"], texts["dev.de"])
        self.train("bitext", english, german, dev)
        self.train("reverse", german, english, dev[::-1])
        trips, natural = self.translate("reverse", self.translate("bitext", texts["mono.en"])), texts["mono.en"]
        self.train("tst", trips[150:], natural[150:], (trips[:150], natural[:150]))
        synthetic = self.translate("reverse", texts["mono.de"])
        self.train("beam", english + synthetic, german + texts["mono.de"], dev)
        self.train("beam+tst", english + self.translate("tst", synthetic), german + texts["mono.de"], dev)
        return [bleu(self.translate(name, texts["test.en"]), texts["test.de"]) for name in _PARAMS["systems"]]


def grid(folder: Path) -> Iterator[Result]:
    texts = {}
    for name, (corpus, count) in _TEXTS.items():
        for code in ("en", "de"):
            lines = [line for line in lines_of(f"multi30k/{corpus}.{code}.gz") if line]
            texts[f"{name}.{code}"] = lines[:count] if count > 0 else lines[count:]
            write_lines(folder / f"{name}.{code}", texts[f"{name}.{code}"])
    plan = create(folder, json.dumps(_PARAMS))
    seconds, _ = timed(folder, "tstbt", "run")
    ours = [scores["bleu"]["all"] for scores in read_json(folder / "reports/grid/metrics.json").values()]
    run = _StockRun(folder, plan.stages.by_name["train-bitext"].spec, texts)
    shown = [", ".join(f"{score:.1f}" for score in scores) for scores in (ours, run.scores())]
    yield Result("5,000 pairs, 3,000 lines of each language", seconds, run.seconds, f"BLEU {shown[0]} and {shown[1]}")
