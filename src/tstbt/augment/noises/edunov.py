"""The three noises of Edunov et al. (2018)."""

import numpy as np

from tstbt.augment.noises.words import BLANK, Words


def delete(words: Words, probability: float, rng: np.random.Generator) -> Words:
    keep = rng.random(len(words.line)) >= probability
    # A line never loses every word: it keeps its first.
    emptied = np.bincount(words.line, keep)[words.line] == 0
    return words.take(keep | (emptied & (np.diff(words.line, prepend=-1) > 0)))


def blank(words: Words, probability: float, rng: np.random.Generator) -> Words:
    hit = rng.random(len(words.line)) < probability
    return Words(words.line, np.where(hit, BLANK, words.start), np.where(hit, 1, words.size))


def shuffle(words: Words, places: float, rng: np.random.Generator) -> Words:
    reach = int(places) + 1
    # The line term keeps each word inside its own line.
    keys = np.arange(len(words.line)) + reach * (words.line + rng.random(len(words.line)))
    return words.take(np.argsort(keys, kind="stable"))
