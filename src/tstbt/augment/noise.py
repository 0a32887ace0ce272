"""Noised BT. It works on binarised text, so the filler is a reserved piece that no text can imitate."""

from collections.abc import Iterator

import numpy as np

from tstbt.augment.noises import NOISES
from tstbt.augment.noises.words import BLANK, Words
from tstbt.config.specs import NoiseSpec, Side, Workspace
from tstbt.corpus.binarised import Binarised, Block, write_binarised
from tstbt.corpus.subwords import FILLER, load_subwords, pieces_of
from tstbt.corpus.words import UNSPACED
from tstbt.files import write_lines

_SPACE = "▁"
_SAMPLE_LINES = 200


class Noiser:
    def __init__(self, pieces: list[str], strengths: dict[str, float]) -> None:
        self._strengths = strengths
        self._opens_word = np.array([piece.startswith(_SPACE) for piece in pieces])
        self._is_space = np.array([piece == _SPACE for piece in pieces])
        self._unspaced = np.array([bool(UNSPACED.search(piece)) for piece in pieces])

    def _words(self, ids: np.ndarray, lengths: np.ndarray) -> Words:
        """In a script without spaces, each piece counts as a word."""
        line = np.repeat(np.arange(len(lengths)), lengths)
        before = np.roll(ids, 1)
        unspaced = (self._unspaced[ids] | self._unspaced[before]) & ~self._is_space[before]
        starts = np.flatnonzero(self._opens_word[ids] | unspaced | (np.diff(line, prepend=-1) > 0))
        return Words(line[starts], starts, np.diff(starts, append=len(ids)))

    def apply(self, block: Block, rng: np.random.Generator) -> Block:
        ids, lengths = block
        words = self._words(ids, lengths)
        for name, strength in self._strengths.items():
            words = NOISES[name].apply(words, strength, rng)
        places = np.repeat(words.start - (np.cumsum(words.size) - words.size), words.size) + np.arange(words.size.sum())
        noised = np.where(places == BLANK, FILLER, ids[places])
        return noised, np.bincount(words.line, words.size, len(lengths)).astype(np.int64)


def _readable(block: Block, pieces: list[str]) -> Iterator[str]:
    ids, lengths = block
    for line in np.split(ids, np.cumsum(lengths[:_SAMPLE_LINES]))[:-1]:
        yield " ".join(pieces[number] for number in line)


def add_noise(spec: NoiseSpec, space: Workspace) -> None:
    pieces = pieces_of(load_subwords(spec.subwords))
    noiser, rng = Noiser(pieces, spec.noise), np.random.default_rng(spec.seed)
    noised = Side(folder=space.out, name=spec.text.name)
    write_binarised(noised, (noiser.apply(block, rng) for block in Binarised(spec.text).blocks()))
    write_lines(space.out / "sample.txt", _readable(next(Binarised(noised).blocks()), pieces))
