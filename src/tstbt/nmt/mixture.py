"""A training set as a view over binarised corpora: seeded nested subsets, upsampling and the tag."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tstbt.config.specs import Part
from tstbt.corpus.binarised import Binarised
from tstbt.corpus.subwords import EOS, MAX_PIECES, PAD, TAG
from tstbt.errors import DataError, SettingsError

_CHUNK = 1 << 20


def pairs_for_ratio(ratio: float, bitext: int, available: int, label: str) -> int:
    wanted = max(1, round(ratio * bitext))
    if wanted > available:
        raise SettingsError(
            f"A ratio of {ratio:g} needs {wanted:,} {label} pairs for {bitext:,} of bitext, but there are "
            f"{available:,}. The largest possible ratio is {available * 100 // bitext / 100:g}."
        )
    return wanted


@dataclass(frozen=True)
class _View:
    part: Part
    source: Binarised
    target: Binarised
    rows: np.ndarray

    def lengths(self, rows: np.ndarray) -> np.ndarray:
        return np.stack([self.source.spans(rows)[1] + self.part.tagged, self.target.spans(rows)[1]])


def _view(part: Part, bitext: int | None, seed: int) -> _View:
    source, target = Binarised(part.source), Binarised(part.target)
    if len(source) != len(target):
        raise DataError(f"{part.source.file('ends')} has {len(source):,} lines and its target {len(target):,}.")
    rows = np.load(part.rows / f"{part.rows_name}.npy") if part.rows else np.arange(len(source), dtype=np.uint32)
    if part.ratio is not None and bitext is not None:
        # A prefix of one permutation: twins get the same sentences, and a larger ratio only adds more.
        wanted = pairs_for_ratio(part.ratio, bitext, len(rows), part.label)
        rows = np.sort(np.random.default_rng(seed).permutation(rows)[:wanted])
    return _View(part, source, target, rows)


class Mixture:
    """The first part is the one that ratios refer to."""

    def __init__(self, parts: list[Part], seed: int) -> None:
        self._views = [_view(parts[0], None, seed)]
        self._views += [_view(part, len(self._views[0].rows), seed) for part in parts[1:]]
        self._starts = np.cumsum([0, *(len(view.rows) * view.part.copies for view in self._views)])
        self._cut = 0
        self.sizes = np.concatenate([np.tile(self._sizes(view), view.part.copies) for view in self._views])

    def _sizes(self, view: _View) -> np.ndarray:
        """Longer side of each pair, with its end mark."""
        sizes = np.empty(len(view.rows), np.int16)
        for first in range(0, len(sizes), _CHUNK):
            longer = view.lengths(view.rows[first : first + _CHUNK].astype(np.int64)).max(0)
            self._cut += int((longer > MAX_PIECES).sum())
            sizes[first : first + _CHUNK] = longer.clip(max=MAX_PIECES) + 1
        return sizes

    def summary(self) -> dict[str, Any]:
        parts = {view.part.label: {"pairs": len(view.rows), "copies": view.part.copies} for view in self._views}
        first = int(self._starts[1])
        return {"parts": parts, "effective_ratio": round((len(self.sizes) - first) / first, 4), "cut": self._cut}

    def batches(self, batch_tokens: int, seed: int, epoch: int) -> list[np.ndarray]:
        """Shuffled batches of pairs of similar length."""
        rng = np.random.default_rng([seed, epoch])
        order = np.arange(len(self.sizes), dtype=np.uint32)
        rng.shuffle(order)
        order = order[np.argsort(self.sizes[order], kind="stable")]
        sizes = self.sizes[order]
        batches, start = [], 0
        while start < len(order):
            window = sizes[start : start + batch_tokens // int(sizes[start])]
            count = max(1, int((window * np.arange(1, len(window) + 1) <= batch_tokens).sum()))
            batches.append(order[start : start + count])
            start += count
        return [batches[index] for index in rng.permutation(len(batches))]

    def pairs(self, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Sources and targets, each closed by the end mark and padded on the right."""
        sides = np.full((2, len(batch), int(self.sizes[batch].max())), PAD, np.int64)
        owners = np.searchsorted(self._starts, batch, side="right") - 1
        for number, view in enumerate(self._views):
            lines = np.flatnonzero(owners == number)
            rows = view.rows[(batch[lines] - self._starts[number]) % len(view.rows)].astype(np.int64)
            for matrix, corpus, lead in ((sides[0], view.source, int(view.part.tagged)), (sides[1], view.target, 0)):
                starts, lengths = corpus.spans(rows)
                lengths = lengths.clip(max=MAX_PIECES - lead)
                line, column = np.nonzero(np.arange(matrix.shape[1]) < lengths[:, None])
                matrix[lines, :lead] = TAG
                matrix[lines[line], column + lead] = corpus.read(starts, lengths)
                matrix[lines, lengths + lead] = EOS
        source, target = (np.ascontiguousarray(side[:, : (side != PAD).sum(1).max()]) for side in sides)
        return source, target
