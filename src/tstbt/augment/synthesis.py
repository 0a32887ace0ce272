"""Synthetic text: back-translation, forward translation and restyling, in seeded shards that resume."""

import shutil
from collections import Counter
from pathlib import Path

from tstbt import progress
from tstbt.augment.rewriting import apply_model
from tstbt.config.specs import Side, SynthesiseSpec, Workspace
from tstbt.corpus.binarised import encode, write_binarised
from tstbt.corpus.text import blocks
from tstbt.files import count_lines, read_json, stored_lines, write_json, write_lines
from tstbt.nmt.decoding import Translator


def _shard_file(scratch: Path, number: int, ending: str) -> Path:
    return scratch / f"shard-{number:06}.{ending}"


def shard_count(spec: SynthesiseSpec) -> int:
    return -(-count_lines(spec.text.file()) // spec.search.shard_lines)


def decode_shards(spec: SynthesiseSpec, scratch: Path, task: int = 0, tasks: int = 1) -> None:
    """Decode this task's share of the shards that are still missing. A shard is done once its counts exist."""
    missing = {n for n in range(task, shard_count(spec), tasks) if not _shard_file(scratch, n, "json").exists()}
    if not missing:
        return
    translator = Translator(spec.model, spec.search)
    size, lines = spec.search.shard_lines, count_lines(spec.text.file())
    with progress.bar("decode", total=sum(min(size, lines - n * size) for n in missing), unit_scale=True) as bar:

        def decode(shard: tuple[int, list[str]]) -> None:
            number, text = shard
            decoded = apply_model(translator, text, spec.seed, number, bar.update)
            write_lines(_shard_file(scratch, number, "txt"), decoded.lines)
            counts = {"kept": len(text), "empty_outputs": decoded.lines.count(""), **decoded.counts}
            write_json(_shard_file(scratch, number, "json"), counts)

        shards = enumerate(blocks(stored_lines(spec.text.file()), size))
        for _ in translator.in_order(decode, (shard for shard in shards if shard[0] in missing)):
            pass


def synthesise(spec: SynthesiseSpec, space: Workspace) -> None:
    """Only the machine-made side is written. The human side stays the cleaned input, line for line."""
    decode_shards(spec, space.scratch)
    side = Side(folder=space.out, name=spec.writes)
    counts: Counter[str] = Counter()
    with side.file().open("wb") as whole:
        for number in range(shard_count(spec)):
            with _shard_file(space.scratch, number, "txt").open("rb") as shard:
                shutil.copyfileobj(shard, whole)
            counts.update(read_json(_shard_file(space.scratch, number, "json")))
    write_binarised(side, encode(side.file(), spec.subwords))
    write_json(space.out / "counts.json", {"": counts})
