"""The existing ways to do each job, each run as a process of its own."""

import importlib
import logging
import os
import re
import sys
from pathlib import Path


def _lines(path: str) -> list[str]:
    return Path(path).read_text("utf-8").split("\n")[:-1]


def _write(path: str, lines: list[str]) -> None:
    Path(path).write_text("".join(f"{line}\n" for line in lines), "utf-8")


def fairseq(command: str, *arguments: str) -> None:
    """Stock fairseq, with only the repairs without which it does not start."""
    # fairseq's commands log to standard output, unless an earlier import has set up logging.
    logging.basicConfig(stream=sys.stdout, level=logging.INFO)
    importlib.import_module("tstbt.nmt.repairs")
    sys.argv[1:] = arguments
    importlib.import_module(f"fairseq_cli.{command}").cli_main()


def generated_lines(output: str) -> list[str]:
    """The hypotheses in fairseq-generate's output, back in order and joined into words."""
    found = sorted((int(number), text) for number, text in re.findall(r"^H-(\d+)\t\S+\t(.*)$", output, re.MULTILINE))
    return [text.replace(" ", "").replace("▁", " ").strip() for _, text in found]


def encode(model: str, *paths: str) -> None:
    """Each file's pieces go to `pieces-NAME`."""
    from sentencepiece import SentencePieceProcessor

    subwords = SentencePieceProcessor(model_file=model)
    for path in paths:
        _write(f"pieces-{path}", [" ".join(pieces) for pieces in subwords.encode(_lines(path), out_type=str)])


def learn(size: str, *paths: str) -> None:
    from sentencepiece import SentencePieceTrainer

    SentencePieceTrainer.train(
        input=list(paths),
        model_prefix="spm",
        vocab_size=int(size),
        model_type="bpe",
        hard_vocab_limit=False,
        minloglevel=2,
    )


def plain_ctranslate2(source: str, out: str, *models: str) -> None:
    """Each model in turn, in int8 with beam 5 on every core."""
    import ctranslate2
    from sentencepiece import SentencePieceProcessor

    lines = _lines(source)
    for model in models:
        subwords = SentencePieceProcessor(model_file=f"{model}/sentencepiece.model")
        engine = ctranslate2.Translator(
            model, compute_type="int8", inter_threads=len(os.sched_getaffinity(0)), intra_threads=1
        )
        results = engine.translate_batch(subwords.encode(lines, out_type=str), beam_size=5, max_batch_size=32)
        lines = subwords.decode([result.hypotheses[0] for result in results])
    _write(out, lines)


def learned_metric(metric: str, folder: str, source: str, reference: str, *systems: str) -> None:
    """The library's own prediction for each system, with the model loaded once. Prints each mean."""
    import checkpoints

    predict = getattr(checkpoints, f"{metric}_predictor")(Path(folder))
    for system in systems:
        scores = predict(list(zip(_lines(source), _lines(system), _lines(reference), strict=True)))
        print("mean", sum(scores) / len(scores))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
