"""Applying a model to lines, with the guard of faithful TST if the model carries one."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tstbt.augment import naturalness
from tstbt.evaluation.metrics.chrf import similarities
from tstbt.nmt.decoding import Advance, Decoded, Translator

# A rewrite must be e times likelier to be natural than its input, or the change is mere noise.
_MIN_LOG_ODDS_GAIN = 1.0


class Offer(NamedTuple):
    text: str
    similarity: float


def offers(model: Path, lines: list[str], candidates: list[list[str]]) -> list[list[Offer]]:
    """For each line, the candidates that are more natural than it, the most natural first."""
    weights = np.load(model / naturalness.FILE, mmap_mode="r").view(np.ndarray)
    better = []
    for line, texts in zip(lines, candidates, strict=True):
        floor = naturalness.log_odds(weights, line) + _MIN_LOG_ODDS_GAIN
        ranked = sorted(((naturalness.log_odds(weights, text), text) for text in texts), reverse=True)
        better.append([text for odds, text in ranked if odds > floor])
    inputs = [line for line, texts in zip(lines, better, strict=True) for _ in texts]
    closeness = iter(similarities([text for texts in better for text in texts], inputs, workers=1))
    return [[Offer(text, next(closeness)) for text in texts] for texts in better]


def accept(lines: list[str], offered: list[list[Offer]], min_similarity: float) -> list[str]:
    return [
        next((offer.text for offer in own if offer.similarity >= min_similarity), line)
        for line, own in zip(lines, offered, strict=True)
    ]


def apply_model(
    translator: Translator, lines: list[str], seed: int = 1, shard: int = 0, advance: Advance = lambda _: None
) -> Decoded:
    """Translate or restyle tidy lines. Restyling counts lines rewritten, and lines with every offer refused."""
    decoded = translator.translate(lines, seed, shard, advance)
    manifest = translator.manifest
    if manifest.min_similarity is not None:
        offered = offers(translator.folder, lines, decoded.candidates)
        decoded.candidates = [[line] for line in accept(lines, offered, manifest.min_similarity)]
        rows = zip(lines, decoded.lines, offered, strict=True)
        decoded.counts["refused"] = sum(bool(own) and line == output for line, output, own in rows)
    if manifest.source_language == manifest.target_language:
        decoded.counts["rewritten"] = sum(map(str.__ne__, lines, decoded.lines))
    return decoded
