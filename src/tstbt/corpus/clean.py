"""The clean stage. It streams the text and holds only a 64-bit hash for each line."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import compress
from pathlib import Path
from unicodedata import normalize

import numpy as np
from xxhash import xxh3_64_intdigest

from tstbt import progress
from tstbt.config.specs import CleanSpec, SideName, Workspace
from tstbt.corpus.held_out import sentences_in
from tstbt.corpus.reading import corpora_of, read_corpus
from tstbt.corpus.segment import Faults
from tstbt.corpus.text import blocks
from tstbt.corpus.words import word_counts
from tstbt.errors import DataError
from tstbt.files import create, stored_lines, write_json

# A line of a few enormous "words" is markup or encoded data, and would become thousands of pieces.
MAX_CHARACTERS_PER_WORD = 12
_BLOCK = 20_000
_composed = partial(normalize, "NFC")


def _hashes(lines: Iterable[str]) -> Iterator[int]:
    return map(xxh3_64_intdigest, map(str.encode, lines))


def _filters(columns: dict[SideName, list[str]], spec: CleanSpec, held_out: set[str]) -> dict[str, np.ndarray]:
    """For each reason, the rows that it drops."""
    words = np.array([word_counts(lines, getattr(spec.languages, side)) for side, lines in columns.items()])
    characters = np.array([list(map(len, lines)) for lines in columns.values()]).max(0)
    shortest, longest = words.min(0), words.max(0)
    limit = spec.cleaning.max_words
    return {
        "empty": shortest == 0,
        "too long": (longest > limit) | (characters > limit * MAX_CHARACTERS_PER_WORD),
        "length ratio": longest > spec.cleaning.max_ratio * shortest,
        "in dev or test": np.array([list(map(held_out.__contains__, lines)) for lines in columns.values()]).any(0),
    }


def _filter(spec: CleanSpec, paths: dict[SideName, Path], counts: Counter[str], faults: Faults) -> np.ndarray:
    """Write the lines that pass the filters, and return their hashes."""
    held_out = set(map(_composed, sentences_in(spec.held_out)))
    hashes = array("Q")
    segments = (
        one for corpus in corpora_of(spec.origin) for one in read_corpus(corpus, spec.languages, faults, spec.side)
    )
    with ExitStack() as stack, progress.bar("clean", unit_scale=True) as bar:
        files = {side: stack.enter_context(create(path)) for side, path in paths.items()}
        for block in blocks(segments, _BLOCK):
            columns = {
                side: [_composed(one.source if side == "source" else one.targets[0]) for one in block] for side in paths
            }
            keep = np.ones(len(block), bool)
            counts["read"] += len(block)
            for reason, dropped in _filters(columns, spec, held_out).items():
                counts[reason] += int((dropped & keep).sum())
                keep &= ~dropped
            kept = [list(compress(lines, keep.tolist())) for lines in columns.values()]
            hashes.extend(_hashes(map("\t".join, zip(*kept, strict=True))))
            for file, lines in zip(files.values(), kept, strict=True):
                file.write("\n".join([*lines, ""]))
            bar.update(len(block))
    return np.frombuffer(hashes, np.uint64)


def _first_occurrences(hashes: np.ndarray) -> np.ndarray:
    first = np.zeros(len(hashes), bool)
    # Sorting a sixteenth at a time keeps the peak near the size of the hashes themselves.
    buckets = hashes.view(np.uint8)[::8] & 15
    for bucket in range(16):
        rows = np.flatnonzero(buckets == bucket)
        first[rows[np.unique(hashes[rows], return_index=True)[1]]] = True
    return first


def _found_in(hashes: np.ndarray, path: Path) -> np.ndarray:
    known = np.sort(np.fromiter(_hashes(stored_lines(path)), np.uint64))
    parts = np.array_split(hashes, len(hashes) // 1_000_000 + 1)
    return np.concatenate([known[np.searchsorted(known, part).clip(max=len(known) - 1)] == part for part in parts])


def clean(spec: CleanSpec, space: Workspace) -> None:
    sides: list[SideName] = [spec.side] if spec.side else ["source", "target"]
    filtered = {side: space.scratch / f"{side}.txt" for side in sides}
    faults = Faults()
    counts = Counter({"read": 0, "malformed": 0})
    hashes = _filter(spec, filtered, counts, faults)
    counts.update({"read": faults.count + faults.translated, "malformed": faults.count})
    counts.update({"translated": faults.translated} if faults.translated else {})

    keep = _first_occurrences(hashes) if spec.cleaning.deduplicate else np.ones(len(hashes), bool)
    counts["duplicate"] = int((~keep).sum())
    if spec.bitext:
        # The helper models have memorised these, so their translations would not look machine-made.
        seen = keep & _found_in(hashes, spec.bitext / f"{spec.side}.txt")
        counts["in bitext"] = int(seen.sum())
        keep &= ~seen
    if spec.limit and keep.sum() > spec.limit:
        counts["over limit"] = int(keep.sum()) - spec.limit
        keep[np.random.default_rng(spec.seed).permutation(np.flatnonzero(keep))[spec.limit :]] = False
    counts["kept"] = int(keep.sum())
    if not counts["kept"]:
        raise DataError(f"Cleaning left no line: {', '.join(f'{count:,} {why}' for why, count in counts.items())}.")

    for side, path in filtered.items():
        with path.open("rb") as lines, (space.out / f"{side}.txt").open("wb") as out:
            out.writelines(compress(lines, keep.tobytes()))
    write_json(space.out / "counts.json", {"": counts})
    write_json(space.out / "malformed.json", faults.places)
    if faults.count:
        progress.say(f"Skipped {faults.count:,} malformed rows. The first: {faults.places[0]}.")
