"""Noise on plain text, for pairs that another toolkit will read."""

import re

import numpy as np

from tstbt.augment.noise import Noiser
from tstbt.corpus.subwords import FILLER
from tstbt.corpus.words import UNSPACED

_UNIT = re.compile(f"▁?{UNSPACED.pattern}|▁?[^▁{UNSPACED.pattern[1:-1]}]+")


def noise_lines(lines: list[str], strengths: dict[str, float], rng: np.random.Generator) -> list[str]:
    """Each word, or character of a script without spaces, stands in for a piece."""
    units = [_UNIT.findall(f" {line}".replace(" ", "▁")) for line in lines]
    pieces = [*[""] * FILLER, "▁<BLANK>▁", *(unit for line in units for unit in line)]
    block = np.arange(FILLER + 1, len(pieces)), np.array([len(line) for line in units])
    ids, lengths = Noiser(pieces, strengths).apply(block, rng)
    noised = ("".join(pieces[number] for number in line) for line in np.split(ids, np.cumsum(lengths))[:-1])
    return [" ".join(line.replace("▁", " ").split()) for line in noised]
