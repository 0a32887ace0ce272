"""Stock fairseq's commands, with the same model and schedule as ours."""

from pathlib import Path

from benchmarks.harness import CORES, peer
from benchmarks.peers import generated_lines
from tstbt.config.specs import TrainSpec


def preprocess(folder: Path, out: str, *options: object) -> float:
    common = ["-s", "source", "-t", "target", "--destdir", out, "--workers", CORES]
    return peer(folder, "fairseq", "preprocess", *common, *options)[0]


def train(folder: Path, data: str, spec: TrainSpec) -> tuple[float, str]:
    from tstbt.nmt.plugin import model_arguments, optimisation_arguments

    training = spec.training
    options = {
        "optimizer": "adam",
        "max-tokens": training.batch_tokens,
        "max-update": training.max_updates,
        "validate-interval": 10**6,
        "save-interval": 10**6,
        "save-interval-updates": training.validate_every,
        "save-dir": f"{data}/model",
        "log-format": "json",
        "num-workers": 0,
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    return peer(folder, "fairseq", "train", data, *model_arguments(spec), *optimisation_arguments(spec), *flags)


def generate(folder: Path, data: str, checkpoint: Path, *search: str) -> tuple[float, list[str]]:
    options = ["-s", "source", "-t", "target", "--path", checkpoint, "--max-tokens=2000", "--num-workers=0"]
    seconds, output = peer(folder, "fairseq", "generate", data, *options, "--max-len-a=2", "--max-len-b=20", *search)
    return seconds, generated_lines(output)


def binarise_for_decoding(folder: Path, name: str, subwords: Path, dictionary: Path) -> float:
    """From `NAME.source` to the folder `NAME`."""
    seconds = peer(folder, "encode", subwords, f"{name}.source")[0]
    seconds += preprocess(folder, name, "--only-source", "--testpref", f"pieces-{name}", "--srcdict", dictionary)
    (folder / name / "dict.target.txt").write_bytes(dictionary.read_bytes())
    return seconds
