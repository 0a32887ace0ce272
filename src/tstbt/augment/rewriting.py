"""Applying a model to lines, with the guard of faithful TST if the model carries one."""

from collections.abc import Callable
from typing import Any

from tstbt.evaluation.metrics.chrf import similarities
from tstbt.nmt.decoding import Decoded, Translator


def apply_model(
    translator: Translator,
    lines: list[str],
    seed: int = 1,
    shard: int = 0,
    advance: Callable[[int], Any] = lambda _: None,
) -> Decoded:
    """Translate or restyle tidy lines. Restyling counts the lines rewritten and refused."""
    decoded = translator.translate(lines, seed, shard, advance)
    manifest = translator.manifest
    if manifest.source_language != manifest.target_language:
        return decoded
    changed = [row for row, line in enumerate(lines) if line != decoded.lines[row]]
    refused = []
    if manifest.min_similarity is not None:
        scores = similarities([decoded.lines[row] for row in changed], [lines[row] for row in changed], workers=1)
        refused = [row for row, score in zip(changed, scores, strict=True) if score < manifest.min_similarity]
    for row in refused:
        decoded.lines[row] = lines[row]
    decoded.counts.update(rewritten=len(changed) - len(refused), refused=len(refused))
    return decoded
