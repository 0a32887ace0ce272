"""Finding pretrained weights, and recording that a stage had to do without them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tstbt import progress
from tstbt.config.specs import Weights
from tstbt.errors import WeightsUnavailableError
from tstbt.files import content_digest, read_json, write_json

STATUS = "weights.json"
REMEDY = "Run again where huggingface.co can be reached, or name a local folder in place of the model."
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_PROBE_SECONDS = 2
_SMALL_FILES = ["*.json", "*.yaml", "*.model", "*.txt"]
_WEIGHT_FILES = ["model.safetensors", "checkpoints/model.ckpt", "pytorch_model.bin"]


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    for file in _WEIGHT_FILES:
        if isinstance(found := try_to_load_from_cache(name, file), str):
            return Path(found.removesuffix(file))
    return None


def _weight_file_on_hub(name: str) -> str | None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError

    for file in _WEIGHT_FILES:
        try:
            get_hf_file_metadata(hf_hub_url(name, file), timeout=_PROBE_SECONDS)
        except EntryNotFoundError:
            continue
        except (OSError, ValueError):
            return None
        return file
    return None


def is_obtainable(name: str) -> bool:
    """Answers within seconds, and downloads nothing."""
    if Path(name).expanduser().is_dir():
        return True
    return bool(_HUB_NAME.fullmatch(name) and (_cached(name) or _weight_file_on_hub(name)))


def locate(name: str) -> Path:
    """The folder of a model, downloaded if need be."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    if _HUB_NAME.fullmatch(name):
        if cached := _cached(name):
            return cached
        if file := _weight_file_on_hub(name):
            from huggingface_hub import snapshot_download

            progress.say(f"Downloading {name}.")
            try:
                # The weights come last, because their presence is what marks a model as cached.
                snapshot_download(name, allow_patterns=_SMALL_FILES, ignore_patterns=["*/*"])
                return Path(snapshot_download(name, allow_patterns=[file]))
            except OSError as error:
                raise WeightsUnavailableError(f"the download of {name} failed ({type(error).__name__})") from error
    raise WeightsUnavailableError(f"{name} is not a local folder, is not cached and cannot be downloaded")


def describe(name: str, required: bool = False) -> Weights:
    folder = Path(name).expanduser()
    return Weights(name=name, digest=content_digest(folder) if folder.is_dir() else None, required=required)


def weights_for_stage(name: str, required: bool, out: Path) -> Weights:
    """Weights for a spec that changes only when a rerun would help.

    Results stay valid on a machine that lacks the weights, and a gap is filled once the weights can be had.
    """
    wanted = describe(name, required)
    status = read_json(out / STATUS) if (out / STATUS).exists() else None
    if status and status["weights"]["name"] == name:
        used = Weights(**status["weights"])
        wanted = wanted.changed({"digest": wanted.digest or used.digest, "attempt": used.attempt})
        if status["missing"] is None:
            return wanted
        if is_obtainable(name):
            return wanted.changed({"attempt": used.attempt + 1})
    return wanted


@contextmanager
def doing_without(weights: Weights | None, out: Path) -> Iterator[None]:
    """Let the stage finish if the block cannot get its weights, and note why."""
    missing = None
    try:
        yield
    except WeightsUnavailableError as error:
        if weights is None or weights.required:
            raise
        missing = str(error)
        progress.say(f"Not computed: {missing}. {REMEDY}")
    if weights:
        write_json(out / STATUS, {"weights": weights.model_dump(), "missing": missing})


def why_missing(folder: Path) -> str | None:
    return read_json(folder / STATUS)["missing"] if (folder / STATUS).exists() else None
