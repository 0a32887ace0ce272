"""Bootstrap samples and paired randomisation, as matrix products over segment statistics."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tstbt.config.analysis import Statistics

Corpus = Callable[[np.ndarray], np.ndarray]
Pair = tuple[int, int]
_WEIGHTS_PER_PRODUCT = 4_000_000


@dataclass(frozen=True)
class Resampled:
    """Scores of every output on one split: observed, under the bootstrap, and as shuffled paired differences."""

    values: np.ndarray
    samples: np.ndarray
    shuffled: dict[Pair, np.ndarray]
    segments: int
    signature: str


def combine(parts: list[Resampled], weights: list[float]) -> Resampled:
    """A weighted sum over disjoint text, such as the mean of test sets or one half less the other."""
    signatures = {part.signature for part in parts}
    if len(signatures) > 1:
        raise ValueError(f"scores with different signatures cannot be combined: {sorted(signatures)}")

    def total(arrays: list[np.ndarray]) -> np.ndarray:
        return np.tensordot(weights, arrays, 1)

    return Resampled(
        total([part.values for part in parts]),
        total([part.samples for part in parts]),
        {pair: total([part.shuffled[pair] for part in parts]) for pair in parts[0].shuffled},
        sum(part.segments for part in parts),
        signatures.pop(),
    )


def _weighted_sums(statistics: np.ndarray, trials: int, draw: Callable[[int], np.ndarray]) -> np.ndarray:
    """Sums under random segment weights, with the shape (outputs, trials, columns). All outputs share each draw."""
    outputs, segments, columns = statistics.shape
    # float32 is twice as fast, and exact for whole numbers of this size.
    exact = (statistics == np.round(statistics)).all() and statistics.sum(1).max() < 2**23
    matrix: np.ndarray = statistics.transpose(1, 0, 2).reshape(segments, -1).astype(np.float32 if exact else np.float64)
    step = max(1, _WEIGHTS_PER_PRODUCT // segments)
    sums = [draw(min(step, trials - done)).astype(matrix.dtype) @ matrix for done in range(0, trials, step)]
    return np.concatenate(sums).reshape(trials, outputs, columns).transpose(1, 0, 2).astype(np.float64)


def resample(
    statistics: np.ndarray, corpus: Corpus, signature: str, pairs: list[Pair], settings: Statistics, seed: list[int]
) -> Resampled:
    rng, segments, sums = np.random.default_rng(seed), statistics.shape[1], statistics.sum(1)

    def draw_with_replacement(trials: int) -> np.ndarray:
        picks = rng.integers(segments, size=(trials, segments)) + segments * np.arange(trials)[:, None]
        return np.bincount(picks.ravel(), minlength=trials * segments).reshape(trials, segments)

    samples = corpus(_weighted_sums(statistics, settings.resamples, draw_with_replacement))
    shuffled = {}
    if pairs and settings.test == "randomisation":
        swapped = _weighted_sums(
            statistics, settings.shuffles, lambda n: rng.integers(2, size=(n, segments), dtype=bool)
        )
        for one, other in pairs:
            exchange = swapped[other] - swapped[one]
            shuffled[one, other] = corpus(sums[one] + exchange) - corpus(sums[other] - exchange)
    return Resampled(corpus(sums), samples, shuffled, segments, signature)
