"""Making a model folder from a model that was trained elsewhere."""

import argparse
import shutil
from pathlib import Path
from typing import Any

from tstbt.config.method import Search
from tstbt.config.params import ExistingModel
from tstbt.config.specs import ImportSpec, Workspace
from tstbt.corpus import subwords
from tstbt.corpus.segment import is_language
from tstbt.errors import ModelError
from tstbt.files import read_json
from tstbt.nmt.decoding import Translator
from tstbt.nmt.model_folder import MANIFEST, TARGET_SUBWORDS, Manifest

# OPUS-MT models have 512 positions.
_FOREIGN_MAX_PIECES = 500


def _companion(given: Path | None, folder: Path, names: list[str], key: str) -> Path:
    found = given or next((folder / name for name in names if (folder / name).is_file()), None)
    if found is None or not found.is_file():
        raise ModelError(f"{given or folder}: found no file for `{key}`. Name it, or keep it as {' or '.join(names)}.")
    return found


def _copy_files(folder: Path, out: Path) -> None:
    """Copies, because DVC makes its outs read-only, and these files are the user's."""
    for file in folder.iterdir():
        if file.is_file():
            shutil.copyfile(file, out / file.name)


def _stored_arguments(checkpoint: dict[str, Any]) -> argparse.Namespace:
    stored = checkpoint.get("args") or checkpoint["cfg"]["model"]
    if isinstance(stored, argparse.Namespace):
        return stored
    raise ModelError("It was trained through hydra. Convert it with ct2-fairseq-converter, and give that folder.")


def _convert_checkpoint(model: ExistingModel, out: Path) -> None:
    from tstbt.nmt import export
    from tstbt.nmt.checkpoints import load_tensors

    dictionary, checkpoint = model.dictionary, load_tensors(model.path)
    if dictionary is None:
        raise ModelError(f"{model.path}: a fairseq checkpoint needs its `dictionary`.")
    cleaned = out / "converting.pt"
    try:
        arguments = _stored_arguments(checkpoint)
        # The training task may need data or plug-ins that are gone; translating needs neither.
        for key in ("encoder_embed_path", "decoder_embed_path", "user_dir"):
            setattr(arguments, key, None)
        arguments.task, arguments.eval_bleu = "translation", False
        export.save_checkpoint(arguments, checkpoint["model"], cleaned)
        export.convert(cleaned, dictionary, model.target_dictionary or dictionary, out)
    except (KeyError, AttributeError, ValueError, RuntimeError, ModelError) as error:
        raise ModelError(
            f"{model.path} is no fairseq Transformer that fits {dictionary}: {str(error)[:400]}"
        ) from error
    finally:
        cleaned.unlink(missing_ok=True)


def _import_foreign(model: ExistingModel, source: str, target: str, out: Path) -> None:
    folder = model.path if model.path.is_dir() else model.path.parent
    pieces = _companion(model.subwords, folder, ["source.spm", subwords.MODEL, "spm.model"], "subwords")
    if not model.path.is_dir():
        _convert_checkpoint(model, out)
    elif (folder / "model.bin").is_file():
        _copy_files(folder, out)
    else:
        raise ModelError(f"{folder} holds no model.bin. Give a CTranslate2 folder, or the .pt file of a checkpoint.")
    shutil.copyfile(pieces, out / subwords.MODEL)
    if model.target_subwords or (folder / "target.spm").is_file():
        shutil.copyfile(
            _companion(model.target_subwords, folder, ["target.spm"], "target_subwords"), out / TARGET_SUBWORDS
        )
    config = read_json(out / "config.json") if (out / "config.json").exists() else {}
    suffix = [] if config.get("add_source_eos", True) else [config.get("eos_token", "</s>")]
    Manifest(source_language=source, target_language=target, max_pieces=_FOREIGN_MAX_PIECES, source_suffix=suffix).save(
        out
    )


def import_model(spec: ImportSpec, space: Workspace) -> None:
    path, source, target = spec.model.path, spec.source_language, spec.target_language
    if (path / MANIFEST).is_file():
        manifest = Manifest.load(path)
        if not (is_language(manifest.source_language, source) and is_language(manifest.target_language, target)):
            raise ModelError(
                f"{path} translates {manifest.source_language} to {manifest.target_language}, not {source} to {target}."
            )
        _copy_files(path, space.out)
    else:
        _import_foreign(spec.model, source, target, space.out)
    Translator(space.out, Search()).translate(["1"])
