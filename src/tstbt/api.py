"""Trained models on any text. Each function streams, and gives one result for each input line, in order."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import tee
from os import PathLike
from pathlib import Path

import numpy as np

from tstbt.augment.noises import strengths
from tstbt.augment.rewriting import apply_model
from tstbt.augment.text_noise import noise_lines
from tstbt.config.base import unknown_name
from tstbt.config.method import Search
from tstbt.config.names import REWRITE_BEAM, VARIANTS
from tstbt.corpus.segment import is_language
from tstbt.corpus.text import blocks, tidy
from tstbt.errors import ModelError, SettingsError
from tstbt.nmt.decoding import Decoded, Translator
from tstbt.nmt.model_folder import Manifest

__all__ = ["augment", "restyle", "translate"]
Model = str | PathLike[str]
_BUFFER_LINES = 5000


def _shards(lines: Iterable[str], size: int) -> Iterator[tuple[int, list[str]]]:
    if isinstance(lines, str):
        raise TypeError("`lines` must be an iterable of lines, not one string")
    return enumerate(blocks(map(tidy, lines), size))


def translate(
    model: Model,
    lines: Iterable[str],
    *,
    beam: int = 5,
    sampling: bool = False,
    top_k: int = 0,
    seed: int = 1,
    exact: bool = False,
    buffer_lines: int = _BUFFER_LINES,
    counts: Counter[str] | None = None,
) -> Iterator[str]:
    """Translate with int8 or fp16, or in float32 if `exact`. `counts` gains the number of lines cut."""
    search = Search(
        beam=1 if sampling else beam, sampling=sampling, top_k=top_k, quantised=not exact, shard_lines=buffer_lines
    )
    translator, shards = Translator(Path(model), search), _shards(lines, buffer_lines)

    def decode(shard: tuple[int, list[str]]) -> Decoded:
        return apply_model(translator, shard[1], seed, shard[0])

    def results() -> Iterator[str]:
        for decoded in translator.in_order(decode, shards):
            if counts is not None:
                counts.update(decoded.counts)
            yield from decoded.lines

    return results()


def restyle(
    model: Model,
    lines: Iterable[str],
    *,
    beam: int = REWRITE_BEAM,
    exact: bool = False,
    buffer_lines: int = _BUFFER_LINES,
    counts: Counter[str] | None = None,
) -> Iterator[str]:
    """Rewrite lines with a cascaded or faithful TST model. `counts` also gains the lines rewritten and refused."""
    manifest = Manifest.load(Path(model))
    if manifest.source_language != manifest.target_language:
        raise ModelError(
            f"{model} translates {manifest.source_language} to {manifest.target_language}; it does not restyle."
        )
    return translate(model, lines, beam=beam, exact=exact, buffer_lines=buffer_lines, counts=counts)


def augment(
    reverse: Model,
    lines: Iterable[str],
    *,
    tst: Model | None = None,
    variant: str = "beam",
    beam: int = 5,
    rewrite_beam: int = REWRITE_BEAM,
    seed: int = 1,
    exact: bool = False,
    buffer_lines: int = _BUFFER_LINES,
    counts: Counter[str] | None = None,
) -> Iterator[tuple[str, str]]:
    """(synthetic source, target) for each line of natural target text: back-translation, TST, then noise or tag."""
    if variant not in VARIANTS:
        raise SettingsError(unknown_name("variant", variant, VARIANTS))
    written = Manifest.load(Path(reverse)).target_language
    if tst and not is_language(read := Manifest.load(Path(tst)).source_language, written):
        raise ModelError(f"{reverse} writes {written}, but {tst} reads {read}.")
    inputs, targets = tee(line for _, shard in _shards(lines, buffer_lines) for line in shard)
    sources = translate(
        reverse,
        inputs,
        beam=beam,
        sampling=variant == "sampling",
        seed=seed,
        exact=exact,
        buffer_lines=buffer_lines,
        counts=counts,
    )
    if tst:
        sources = restyle(tst, sources, beam=rewrite_beam, exact=exact, buffer_lines=buffer_lines, counts=counts)
    if variant == "noised":
        rng = np.random.default_rng(seed)
        sources = (
            line for _, shard in _shards(sources, buffer_lines) for line in noise_lines(shard, strengths({}), rng)
        )
    elif variant == "tagged":
        sources = (line and f"<T> {line}" for line in sources)
    return zip(sources, targets, strict=True)
