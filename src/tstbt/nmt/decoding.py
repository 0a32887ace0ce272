"""Text in, text out, through CTranslate2. This module never imports torch."""

import ctypes
import os
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from typing import Any
from unicodedata import normalize

import ctranslate2
import numpy as np
from numpy.core._multiarray_umath import __cpu_features__
from sentencepiece import SentencePieceProcessor

from tstbt import hardware
from tstbt.config.method import Search
from tstbt.corpus.subwords import MAX_PIECES, load_subwords
from tstbt.corpus.text import tidy
from tstbt.errors import ModelError, RunError
from tstbt.nmt.model_folder import TARGET_SUBWORDS, Manifest
from tstbt.processes import call_in_new_process

# Source pieces times beam, in one batch.
_BATCH_PIECES = {"cpu": 2560, "cuda": 32768}
# The guard of faithful TST needs candidates to choose from.
_GUARDED_BEAM = 5
# CTranslate2 has one seed for the whole process, so a process samples one shard at a time.
_sampling = threading.Lock()
Advance = Callable[[int], Any]


@dataclass
class Decoded:
    """For each line its best output; from a model with a guard, the whole beam."""

    candidates: list[list[str]]
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def lines(self) -> list[str]:
        return [texts[0] for texts in self.candidates]


def _load_cuda_12() -> None:
    """The CTranslate2 wheel looks for cuBLAS 12 by name, and pip installs it off the library path."""
    package = find_spec("nvidia")
    for root in (package and package.submodule_search_locations) or []:
        for name in ("libcublasLt.so.12", "libcublas.so.12"):
            if (library := Path(root, "cublas", "lib", name)).exists():
                ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)


class Translator:
    """Output depends on the model, the search, the seed and the lines of a shard: never on the number of workers."""

    def __init__(self, folder: Path, search: Search) -> None:
        self.folder, self.search, self.manifest = folder, search, Manifest.load(folder)
        if self.manifest.min_similarity is not None and not search.sampling:
            self.search = search.model_copy(update={"beam": max(search.beam, _GUARDED_BEAM)})
        self._source = self._target = load_subwords(folder)
        if (folder / TARGET_SUBWORDS).exists():
            self._target = SentencePieceProcessor(model_file=str(folder / TARGET_SUBWORDS))
        self._limit = self.manifest.max_pieces or MAX_PIECES
        hardware.keep_freed_memory()
        gpus = hardware.gpus()
        self._device, self._workers = ("cuda", gpus) if gpus else ("cpu", hardware.cores())
        if gpus:
            _load_cuda_12()
        elif __cpu_features__.get("AVX512_SKX"):
            # CTranslate2 has these kernels, but uses them only when asked.
            os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
        indices = list(range(gpus)) or [0]
        self._next_index = cycle(indices)
        self._shared = None if search.sampling else self._engine(indices, 1 if gpus else self._workers)
        self._cancelled = threading.Event()

    def _engine(self, indices: list[int], threads: int) -> Any:
        fast = "float16" if self._device == "cuda" else "int8"
        use_fast = self.search.quantised and fast in ctranslate2.get_supported_compute_types(self._device)
        try:
            return ctranslate2.Translator(
                str(self.folder),
                self._device,
                device_index=indices,
                compute_type=fast if use_fast else "float32",
                inter_threads=threads,
                intra_threads=1,
            )
        except (RuntimeError, ValueError) as error:
            raise ModelError(f"{self.folder} cannot be loaded: {error}") from None

    def _sample(self, lines: list[str], seed: int, shard: int, advance: Advance) -> Decoded:
        seed = int(np.random.SeedSequence([seed, shard]).generate_state(1)[0]) >> 1
        device = next(self._next_index)
        if not _sampling.acquire(blocking=False):
            request = [str(self.folder), self.search.model_dump(), lines, seed, device]
            candidates, counts = call_in_new_process(_sample_alone, request, self._cancelled)
            advance(len(lines))
            return Decoded(candidates, Counter(counts))
        try:
            return self._sample_here(lines, seed, device, advance)
        finally:
            _sampling.release()

    def _sample_here(self, lines: list[str], seed: int, device: int, advance: Advance) -> Decoded:
        ctranslate2.set_random_seed(seed)
        # A new engine, because a GPU's generator takes the seed only when it is created.
        return self._decode(self._engine([device], 1), lines, advance)

    def _batches(self, pieces: list[list[str]]) -> Iterator[list[int]]:
        batch: list[int] = []
        for row in sorted(range(len(pieces)), key=lambda row: len(pieces[row])):
            if batch and (len(batch) + 1) * len(pieces[row]) * self.search.beam > _BATCH_PIECES[self._device]:
                yield batch
                batch = []
            batch.append(row)
        if batch:
            yield batch

    def translate(self, lines: list[str], seed: int = 1, shard: int = 0, advance: Advance = lambda _: None) -> Decoded:
        """One line out for each line in. An empty line stays empty."""
        if self.search.sampling:
            return self._sample(lines, seed, shard, advance)
        return self._decode(self._shared, lines, advance)

    def _decode(self, engine: Any, lines: list[str], advance: Advance) -> Decoded:
        lines = [normalize("NFC", tidy(line)) for line in lines]
        # A search gives repeated lines one translation; sampling draws for each.
        keys: list[Any] = list(enumerate(lines)) if self.search.sampling else [(0, line) for line in lines]
        repeats = Counter(key for key in keys if key[1])
        wanted = list(repeats)
        pieces = self._source.encode([line for _, line in wanted], out_type=str, num_threads=1)
        counts = Counter(
            cut_inputs=sum(repeats[k] for k, one in zip(wanted, pieces, strict=True) if len(one) > self._limit)
        )
        pieces = [one[: self._limit] + self.manifest.source_suffix for one in pieces]
        translations = {}

        def collect(batch: list[int], results: list[Any], longest: int) -> None:
            try:
                outputs = [result.result().hypotheses for result in results]
            except (RuntimeError, ValueError) as error:
                raise RunError(f"Decoding with {self.folder} failed: {error}") from None
            texts = iter(self._target.decode([one for beam in outputs for one in beam], num_threads=1))
            for row, beam in zip(batch, outputs, strict=True):
                translations[wanted[row]] = [tidy(next(texts).replace("\0", " ")) for _ in beam]
                counts["cut_outputs"] += repeats[wanted[row]] * (len(beam[0]) >= longest)
            advance(len(batch))

        running: deque[tuple[list[int], list[Any], int]] = deque()
        for batch in self._batches(pieces):
            if self._cancelled.is_set():
                raise InterruptedError
            longest = min(self._limit, 2 * len(pieces[batch[-1]]) + 20)
            results = engine.translate_batch(
                [pieces[row] for row in batch],
                asynchronous=True,
                beam_size=self.search.beam,
                num_hypotheses=1 if self.manifest.min_similarity is None else self.search.beam,
                sampling_topk=min(self.search.top_k, len(self._target)) if self.search.sampling else 1,
                max_input_length=0,
                max_decoding_length=longest,
                disable_unk=True,
                use_vmap=self.search.quantised and not self.search.sampling,
            )
            running.append((batch, results, longest))
            if len(running) > 2 * self._workers:
                collect(*running.popleft())
        while running:
            collect(*running.popleft())
        advance(len(lines) - len(wanted))
        return Decoded([translations.get(key, [""]) for key in keys], counts)

    def in_order(self, work: Callable[[Any], Any], shards: Iterable[Any]) -> Iterator[Any]:
        """Run `work`, which calls `translate`, on enough shards at once to keep every worker busy."""
        width = self._workers if self.search.sampling else 2
        # Someone who sends one line at a time is waiting for its answer.
        width = 1 if self.search.shard_lines == 1 else width
        running: deque[Future[Any]] = deque()
        with ThreadPoolExecutor(width) as pool:
            try:
                for shard in shards:
                    running.append(pool.submit(work, shard))
                    if len(running) >= width:
                        yield running.popleft().result()
                while running:
                    yield running.popleft().result()
            except BaseException:
                self._cancelled.set()
                raise


def _sample_alone(folder: str, search: dict[str, Any], lines: list[str], seed: int, device: int) -> list[Any]:
    decoded = Translator(Path(folder), Search(**search))._sample_here(lines, seed, device, lambda _: None)
    return [decoded.candidates, decoded.counts]
