"""A cheap judge of style for faithful TST: how much more often a line's word pairs occur in natural text than in MT.

It shares nothing with the Nature/MT classifier, which measures the result.
"""

import re
from collections.abc import Iterable
from itertools import islice, pairwise

import numpy as np
from xxhash import xxh3_64_intdigest

from tstbt.corpus.words import UNSPACED

FILE = "naturalness.npy"
_BUCKETS = 1 << 22
_MAX_LINES = 2_000_000
_WORD = re.compile(rf"{UNSPACED.pattern}|[^\s{UNSPACED.pattern[1:-1]}]+")


def _buckets(line: str) -> list[int]:
    return [xxh3_64_intdigest(f"{a} {b}".encode()) % _BUCKETS for a, b in pairwise(["", *_WORD.findall(line), ""])]


def learn(natural: Iterable[str], machine: Iterable[str]) -> np.ndarray:
    """Log odds for each hashed pair of words, from two versions of the same lines."""
    counts = [
        np.bincount(
            np.fromiter((n for line in islice(lines, _MAX_LINES) for n in _buckets(line)), int), minlength=_BUCKETS
        )
        for lines in (natural, machine)
    ]
    return np.log((counts[0] + 1) / (counts[1] + 1)).astype(np.float16)


def log_odds(weights: np.ndarray, line: str) -> float:
    return float(weights[_buckets(line)].sum(dtype=np.float64))
