"""From a fairseq checkpoint to a CTranslate2 model."""

import argparse
import sys
import tempfile
from pathlib import Path
from types import ModuleType

import tstbt.nmt.repairs  # noqa: F401
from tstbt.files import link, link_tree
from tstbt.nmt.checkpoints import Weights, save_tensors


def save_checkpoint(arguments: argparse.Namespace, weights: Weights, path: Path) -> None:
    """Weights and architecture alone, in a layout that fairseq's own tools read."""
    history = [{"criterion_name": "", "optimizer_name": "", "lr_scheduler_state": {}, "num_updates": 0}]
    extra = {"train_iterator": {"epoch": 1}}
    save_tensors({"args": arguments, "model": weights, "optimizer_history": history, "extra_state": extra}, path)


def _converter_module() -> ModuleType:
    # CTranslate2 imports transformers for another converter, which costs each training seconds.
    # It treats the package as optional, so hiding it for this one import is harmless.
    hidden = "transformers" not in sys.modules
    if hidden:
        sys.modules["transformers"] = None  # type: ignore[assignment]
    try:
        from ctranslate2.converters import fairseq
    finally:
        if hidden:
            del sys.modules["transformers"]
    return fairseq


def convert(checkpoint: Path, source_dictionary: Path, target_dictionary: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory(dir=out.parent) as temporary:
        folder = Path(temporary)
        link(source_dictionary, folder / "dict.source.txt")
        link(target_dictionary, folder / "dict.target.txt")
        converter = _converter_module().FairseqConverter(str(checkpoint), temporary, "source", "target")
        link_tree(Path(converter.convert(str(folder / "converted"))), out)
