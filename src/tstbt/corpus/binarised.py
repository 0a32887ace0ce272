"""Corpora as piece numbers: `SIDE.ids` (uint16, end to end) and `SIDE.ends` (int64, where each line stops)."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from tstbt import hardware, progress
from tstbt.config.specs import BinariseSpec, Side, Workspace
from tstbt.corpus.subwords import load_subwords
from tstbt.corpus.text import blocks
from tstbt.files import stored_lines

BLOCK_LINES = 20_000
# The pieces of some lines, end to end, and the length of each line.
Block = tuple[np.ndarray, np.ndarray]


class Binarised:
    def __init__(self, side: Side) -> None:
        self.ends = np.asarray(np.memmap(side.file("ends"), np.int64, "r"))
        self._ids_file = side.file("ids")

    def __len__(self) -> int:
        return len(self.ends)

    def spans(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Start and length of each row."""
        starts = np.where(rows > 0, self.ends[rows - 1], 0)
        return starts, self.ends[rows] - starts

    def read(self, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Spans of pieces, end to end. A memory map would draw the whole corpus into the process, page by page."""
        with self._ids_file.open("rb", buffering=0) as file:
            spans = zip((2 * lengths).tolist(), (2 * starts).tolist(), strict=True)
            return np.frombuffer(b"".join([os.pread(file.fileno(), *span) for span in spans]), np.uint16)

    def blocks(self) -> Iterator[Block]:
        for first in range(0, len(self), BLOCK_LINES):
            starts, lengths = self.spans(np.arange(first, min(first + BLOCK_LINES, len(self))))
            yield self.read(starts[:1], lengths.sum(keepdims=True)), lengths


def write_binarised(side: Side, encoded: Iterable[Block]) -> None:
    total = 0
    with side.file("ids").open("wb") as ids, side.file("ends").open("wb") as ends:
        for pieces, lengths in encoded:
            ids.write(pieces.astype(np.uint16).tobytes())
            ends.write((total + np.cumsum(lengths, dtype=np.int64)).tobytes())
            total += len(pieces)


def encode(text: Path, subwords: Path) -> Iterator[Block]:
    model = load_subwords(subwords)
    with progress.bar("binarise", unit_scale=True) as bar:
        for lines in blocks(stored_lines(text), BLOCK_LINES):
            encoded = model.encode(lines, num_threads=hardware.cores())
            yield np.fromiter(chain.from_iterable(encoded), np.uint16), np.fromiter(map(len, encoded), np.int64)
            bar.update(len(lines))


def binarise(spec: BinariseSpec, space: Workspace) -> None:
    for side in spec.sides:
        text = side.folder / spec.within / f"{side.name}.txt"
        write_binarised(Side(folder=space.out, name=side.name), encode(text, spec.subwords))
