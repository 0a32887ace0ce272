"""Clean, de-duplicate, encode and binarise, with a vocabulary that both sides are given."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import stock
from benchmarks.harness import CORES, ROOT, Result, mirrored, multi30k, peer, timed
from tstbt.config import specs
from tstbt.config.data import Cleaning, Corpus, File, Languages
from tstbt.corpus.binarised import binarise
from tstbt.corpus.clean import clean
from tstbt.corpus.lines import raw_lines
from tstbt.files import count_lines, write_lines


def prepare_here(name: str, subwords: str) -> None:
    """Our two stages, from `NAME.source` and `NAME.target` to the folder `ours-NAME`."""
    out, scratch = Path(f"ours-{name}"), Path(f"scratch-{name}")
    out.mkdir()
    spec = specs.CleanSpec(
        origin=specs.Origin(corpora=[Corpus(source=f"{name}.source", target=f"{name}.target")]),
        languages=Languages(source="en", target="de"),
        cleaning=Cleaning(),
        held_out=[],
        seed=1,
    )
    clean(spec, specs.Workspace(out, scratch))
    sides = [specs.Side(folder=out, name=side) for side in specs.SIDES]
    binarise(specs.BinariseSpec(sides=sides, subwords=Path(subwords)), specs.Workspace(out, scratch))


def tatoeba() -> list[list[str]]:
    file = File(path=mirrored("tatoeba/deu-eng.zip"), member="deu.txt")
    return [line.rstrip("\r\n").split("\t") for line in raw_lines(file)]


def write_pairs(folder: Path, name: str, pairs: list[list[str]], count: int) -> None:
    """Beyond the corpus's own size, lines join two of its sentences, so that they stay distinct."""
    size = len(pairs)
    for column, side in enumerate(specs.SIDES):
        texts = [pair[column] for pair in pairs]
        lines = (
            texts[n] if n < size else f"{texts[n % size]} {texts[(n + n // size * 7919) % size]}" for n in range(count)
        )
        write_lines(folder / f"{name}.{side}", lines)


def _opusfilter() -> Path:
    """In an environment of its own, because its dependencies are not ours."""
    environment = ROOT / ".tstbt" / "opusfilter"
    if not (environment / "bin" / "opusfilter").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin" / "pip", "install", "--quiet", "opusfilter"], check=True)
    return environment / "bin" / "opusfilter"


def prepare(folder: Path) -> Iterator[Result]:
    artifacts, pairs, opusfilter = multi30k(), tatoeba(), _opusfilter()
    for count in (20_000, 500_000):
        name = str(count)
        write_pairs(folder, name, pairs, count)
        raw, filtered, distinct = ([f"{step}{name}.{side}" for side in specs.SIDES] for step in ("", "f", "d"))
        filters = [{"LengthFilter": {"min_length": 1, "max_length": 250}}, {"LengthRatioFilter": {"threshold": 3.001}}]
        steps = [
            {"type": "filter", "parameters": {"inputs": raw, "outputs": filtered, "filters": filters, "n_jobs": CORES}},
            {"type": "remove_duplicates", "parameters": {"inputs": filtered, "outputs": distinct}},
        ]
        (folder / "steps.yaml").write_text(json.dumps({"common": {"output_directory": "."}, "steps": steps}))
        peer_seconds = timed(folder, opusfilter, "steps.yaml")[0]
        peer_seconds += peer(folder, "encode", artifacts / "subwords/sentencepiece.model", *distinct)[0]
        dictionary = ["--joined-dictionary", "--srcdict", artifacts / "models/reverse/dict.txt"]
        peer_seconds += stock.preprocess(folder, f"stock{name}", "--trainpref", f"pieces-d{name}", *dictionary)
        code = "import sys; from benchmarks.preparing import prepare_here; prepare_here(*sys.argv[1:])"
        seconds, _ = timed(folder, sys.executable, "-c", code, name, artifacts / "subwords")
        kept = (
            f"{count_lines(folder / f'ours-{name}/source.txt'):,} and {count_lines(folder / distinct[0]):,} pairs kept"
        )
        yield Result(f"{count:,} pairs", seconds, peer_seconds, kept)
