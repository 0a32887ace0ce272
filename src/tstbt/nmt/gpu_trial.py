"""A trial of the GPU paths: a few fp16 updates, the export, and decoding in fp16 and float32."""

import tempfile
from pathlib import Path

from tstbt import hardware, progress
from tstbt.config import specs
from tstbt.config.method import Search, Training
from tstbt.corpus.binarised import binarise
from tstbt.corpus.subwords import learn_subwords
from tstbt.errors import RunError
from tstbt.files import write_lines
from tstbt.nmt.decoding import Translator


def _train_and_decode(folder: Path) -> None:
    from tstbt.nmt.training import train

    lines = [f"{number} is followed by {number + 1}" for number in range(200)]
    sides = [specs.Side(folder=folder, name=side) for side in specs.SIDES]
    for side in sides:
        write_lines(side.file(), lines)
    here, model = specs.Workspace(folder, folder), folder / "model"
    learn_subwords(specs.SubwordsSpec(bitext=folder, size=320), here)
    binarise(specs.BinariseSpec(sides=sides, subwords=folder), here)
    part = specs.Part(label="trial", source=sides[0], target=sides[1])
    training = Training.model_validate(
        {"architecture": "tiny", "max_updates": 4, "batches_per_update": hardware.gpus() or 1}
    )
    spec = specs.TrainSpec(
        source_language="en", target_language="en", subwords=folder, parts=[part], dev=part, training=training, seed=1
    )
    model.mkdir()
    train(spec, specs.Workspace(model, folder))
    for search in (Search(), Search(quantised=True), Search(beam=1, sampling=True, quantised=True)):
        Translator(model, search).translate(lines[:4])


def try_gpu() -> None:
    import torch

    if hardware.gpus() and not torch.cuda.is_available():
        raise RunError("There is a GPU, but this build of torch cannot use it, so training would run on the CPU.")
    with tempfile.TemporaryDirectory() as folder, progress.noise_to(Path(folder, "check.log")):
        try:
            _train_and_decode(Path(folder))
        except Exception as error:
            hint = " CTranslate2 needs: pip install nvidia-cublas-cu12" * ("cublas" in str(error).lower())
            raise RunError(f"The trial of training and decoding on the GPU failed: {error}.{hint}") from error
