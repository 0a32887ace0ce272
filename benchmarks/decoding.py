"""German to English with the models of pipelines/multi30k, on text that they were not trained on."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import stock
from benchmarks.harness import Result, bleu, lines_of, multi30k, peer, timed
from tstbt.files import stored_lines, write_lines

_LARGE = 10_000


def _inputs(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Writes `NAME.source`, and yields the name and the references."""
    trained_on = set(stored_lines(multi30k() / "corpora" / "bitext" / "target.txt"))
    for name, corpus in (("small", "test_2018_flickr"), ("large", "train")):
        pairs = zip(*(lines_of(f"multi30k/task1/{corpus}.{code}.gz") for code in ("de", "en")), strict=True)
        german, english = zip(*[pair for pair in pairs if pair[0] not in trained_on][:_LARGE], strict=True)
        write_lines(folder / f"{name}.source", german)
        yield name, list(english)


def _against_fairseq(folder: Path, ours: list[str], theirs: list[str]) -> Iterator[Result]:
    model = multi30k() / "models" / "reverse"
    for name, references in _inputs(folder):
        # The peer's encoding and binarising are not counted; ours are.
        stock.binarise_for_decoding(folder, name, model / "sentencepiece.model", model / "dict.txt")
        peer_seconds, expected = stock.generate(folder, name, model / "checkpoint.pt", *theirs)
        seconds, output = timed(folder, "tstbt", "translate", model, f"{name}.source", *ours)
        quality = f"BLEU {bleu(output.split(chr(10))[:-1], references):.2f} and {bleu(expected, references):.2f}"
        yield Result(f"{len(references):,} lines", seconds, peer_seconds, quality)


def beam(folder: Path) -> Iterator[Result]:
    return _against_fairseq(folder, [], ["--beam=5"])


def sampling(folder: Path) -> Iterator[Result]:
    return _against_fairseq(folder, ["--sampling"], ["--sampling", "--beam=1"])


def tst_bt(folder: Path) -> Iterator[Result]:
    reverse, tst = (multi30k() / "models" / name for name in ("reverse", "tst"))
    for name, references in _inputs(folder):
        peer_seconds, _ = peer(folder, "plain_ctranslate2", f"{name}.source", "plain", reverse, tst)
        seconds, _ = timed(folder, "tstbt", "augment", reverse, f"{name}.source", "--tst", tst, "-o", "pairs")
        sources = [line.partition("\t")[0] for line in stored_lines(folder / "pairs")]
        quality = (
            f"BLEU {bleu(sources, references):.2f} and {bleu(list(stored_lines(folder / 'plain')), references):.2f}"
        )
        yield Result(f"{len(references):,} lines", seconds, peer_seconds, quality)
