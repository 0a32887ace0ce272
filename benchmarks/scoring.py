"""The 16 English-German submissions to WMT17."""

import csv
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CORES, ROOT, Result, lines_of, mirrored, peer, timed
from tstbt.config.data import Corpus, Languages
from tstbt.corpus.held_out_reading import read_set
from tstbt.files import write_lines

_FILES = ["-l", "en-de", "--source=source", "--reference=reference", "--origlang=origins", "--out=report"]
# Far smaller than the published models, so start-up and tokenising weigh more than they would there.
_STAND_IN = {"width": 128, "layers": 4}


def _write_inputs(folder: Path, segments: int) -> list[str]:
    sides = {
        "source": mirrored("wmt/newstest2017-ende-src.en.sgm"),
        "target": mirrored("wmt/newstest2017-ende-ref.de.sgm"),
    }
    test = read_set([Corpus(**sides)], Languages(source="en", target="de")).segments
    names = sorted(path.name for path in mirrored("wmt17-systems").glob("*.en-de"))
    files = {name: lines_of(f"wmt17-systems/{name}") for name in names}
    files |= {"source": [one.source for one in test], "reference": [one.targets[0] for one in test]}
    for name, lines in (files | {"origins": [one.origin for one in test]}).items():
        write_lines(folder / name, lines[:: len(test) // segments][:segments])
    return names


def _our_scores(folder: Path, metric: str) -> list[float]:
    with (folder / "report" / "scores.csv").open(encoding="utf-8") as file:
        return [float(row["value"]) for row in csv.DictReader(file) if (row["split"], row["metric"]) == ("all", metric)]


def _largest_gap(ours: list[float], theirs: list[float]) -> str:
    return f"largest score difference {max(abs(a - b) for a, b in zip(ours, theirs, strict=True)):.1e}"


def surface(folder: Path) -> Iterator[Result]:
    """sacreBLEU tests one split; we test three, and write the whole report."""
    for segments in (300, 3004):
        names = _write_inputs(folder, segments)
        seconds, _ = timed(folder, "tstbt", "score", *_FILES, "--metrics=bleu,chrf", *names)
        command = ["sacrebleu", "reference", "-i", *names, "-m", "bleu", "chrf", "--paired-bs", "-f", "json"]
        for jobs in dict.fromkeys((1, CORES)):
            peer_seconds, output = timed(folder, *command, f"--paired-jobs={jobs}")
            gap = _largest_gap(_our_scores(folder, "bleu"), [system["BLEU"]["score"] for system in json.loads(output)])
            yield Result(f"16 x {segments:,} segments, --paired-jobs={jobs}", seconds, peer_seconds, gap)


def _learned(folder: Path, metric: str, large: int) -> Iterator[Result]:
    sys.path.append(str(ROOT / "tests"))
    import checkpoints

    text = lines_of("wmt/newstest2009.eng") + lines_of("wmt/newstest2009.deu")
    if metric == "comet":
        model = checkpoints.build_comet(
            folder / "model", checkpoints.build_encoder(folder / "encoder", text, 8000, **_STAND_IN)
        )
    else:
        model = checkpoints.build_bleurt(folder / "model", text, 8000, **_STAND_IN)
    for segments in (100, large):
        names = _write_inputs(folder, segments)
        peer_seconds, output = peer(folder, "learned_metric", metric, model, "source", "reference", *names)
        seconds, _ = timed(
            folder, "tstbt", "score", *_FILES, f"--metrics={metric}", f"--model={metric}={model}", *names
        )
        expected = [100 * float(mean) for mean in re.findall(r"^mean (.*)", output, re.MULTILINE)]
        title = f"16 x {segments:,} segments, a model {_STAND_IN['width']} wide with {_STAND_IN['layers']} layers"
        yield Result(title, seconds, peer_seconds, _largest_gap(_our_scores(folder, metric), expected))


def comet(folder: Path) -> Iterator[Result]:
    return _learned(folder, "comet", 3004)


def bleurt(folder: Path) -> Iterator[Result]:
    return _learned(folder, "bleurt", 1000)
