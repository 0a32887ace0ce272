"""Rough sizes of what each stage will write."""

from dataclasses import dataclass
from pathlib import Path

from tstbt.config import specs
from tstbt.config.data import Corpus
from tstbt.config.method import Training
from tstbt.pipeline.stages import Stages

_BYTES_PER_LINE = 130
_COMPRESSION = 3
_COMPRESSED = {".gz", ".bz2", ".xz", ".zip", ".tgz"}


@dataclass(frozen=True)
class Size:
    """Bytes of the out, and of the scratch that is needed only while the stage runs. None is unknown."""

    out: int | None
    scratch: int = 0


def _text_bytes(corpora: list[Corpus]) -> int | None:
    if not all(corpus.is_local or corpus.generated for corpus in corpora):
        return None
    paths = [file.path for corpus in corpora for file in corpus.files if file.path and file.path.exists()]
    generated = sum(corpus.generated.size * _BYTES_PER_LINE for corpus in corpora if corpus.generated)
    return generated + sum(path.stat().st_size * (_COMPRESSION if path.suffix in _COMPRESSED else 1) for path in paths)


def _model(training: Training, vocabulary: int) -> Size:
    width = training.width
    weights = 4 * (vocabulary * width + training.layers * (12 * width**2 + 4 * width * training.feed_forward))
    # Two saved states, each with Adam's moments, a spare copy, and the best checkpoints so far.
    return Size(2 * weights, 2 * (4 + training.average_best) * weights)


def estimate(stages: Stages, vocabulary: int) -> dict[str, Size]:
    by_out: dict[Path | None, Size] = {}

    def share_of(folder: Path, factor: float, scratch: float = 0) -> Size:
        size = by_out[folder].out
        return Size(None) if size is None else Size(int(size * factor), int(size * scratch))

    for stage in stages.by_name.values():
        match spec := stage.spec:
            case specs.FetchSpec():
                size = Size(_text_bytes(spec.corpora))
            case specs.CleanSpec():
                read = by_out[spec.origin.fetched].out if spec.origin.fetched else _text_bytes(spec.origin.corpora)
                limit = spec.limit and spec.limit * _BYTES_PER_LINE * (1 if spec.side else 2)
                size = Size(min(filter(None, (read, limit)), default=None), read or limit or 0)
            case specs.BinariseSpec():
                size = share_of(spec.sides[0].folder, 0.6)
            case specs.SynthesiseSpec():
                is_synthetic = spec.text.folder.parent.name == "synthetic"
                size = share_of(spec.text.folder, 1 if is_synthetic else 1.6, scratch=1)
            case specs.NoiseSpec():
                size = share_of(spec.text.folder, 0.4)
            case specs.TrainSpec():
                size = _model(spec.training, vocabulary)
            case specs.SweepSpec():
                size = Size(1 << 20, _model(spec.base.training, vocabulary).scratch)
            case specs.ClassifierSpec():
                size = Size(1 << 30 if spec.settings.layers is None else 1 << 29)
            case _:
                size = Size(1 << 20)
        by_out[stage.out] = size
    return {name: by_out[stage.out] for name, stage in stages.by_name.items()}


def readable(size: int | None) -> str:
    if size is None:
        return "unknown"
    return f"{size / 2**30:.1f} GB" if size >= 2**30 else f"{max(1, round(size / 2**20))} MB"
