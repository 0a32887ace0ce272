"""The same updates on the bitext of pipelines/multi30k, and the dev perplexity that each side reaches with them."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import stock
from benchmarks.harness import CORES, Result, multi30k, peer, timed
from tstbt import hardware
from tstbt.config import specs
from tstbt.config.method import Training
from tstbt.files import link, read_json

_MODELS = {
    "128 wide, 2+2 layers": {"max_updates": 300, "validate_every": 100},
    "512 wide, 2+2 layers": {"width": 512, "feed_forward": 2048, "heads": 8, "learning_rate": 2e-3}
    | {"max_updates": 60, "validate_every": 60},
}
_TRAIN = """
import pathlib, sys
from tstbt.config.specs import TrainSpec, Workspace
from tstbt.nmt.training import train
out = pathlib.Path(sys.argv[2], "out")
out.mkdir(parents=True)
train(TrainSpec.model_validate_json(sys.argv[1]), Workspace(out, out.parent))
"""


def train(folder: Path) -> Iterator[Result]:
    artifacts = multi30k()
    parts = {}
    for name, text in (("bitext", artifacts / "corpora/bitext"), ("dev", artifacts / "corpora/dev/dev")):
        sides = {side: specs.Side(folder=artifacts / "binarised" / name, name=side) for side in specs.SIDES}
        parts[name] = specs.Part(label=name, **sides)
        for side in specs.SIDES:
            link(text / f"{side}.txt", folder / f"{name}.{side}")
            peer(folder, "encode", artifacts / "subwords/sentencepiece.model", f"{name}.{side}")
    for number, (title, changes) in enumerate(_MODELS.items()):
        spec = specs.TrainSpec(
            source_language="en",
            target_language="de",
            subwords=artifacts / "subwords",
            parts=[parts["bitext"]],
            dev=parts["dev"],
            training=Training.model_validate({"architecture": "small", "threads": CORES} | changes),
            seed=1,
        )
        texts = ["--trainpref=pieces-bitext", "--validpref=pieces-dev", "--joined-dictionary"]
        stock.preprocess(folder, f"stock{number}", *texts, "--srcdict", artifacts / "models/reverse/dict.txt")
        peer_seconds, log = stock.train(folder, f"stock{number}", spec)
        reached = min(float(json.loads(line)["valid_ppl"]) for line in re.findall(r"\{.*valid_ppl.*\}", log))
        allocator = [f"{name}={value}" for name, value in hardware.faster_allocator().items()]
        seconds, _ = timed(
            folder, "env", *allocator, sys.executable, "-c", _TRAIN, spec.model_dump_json(), f"ours{number}"
        )
        ours = read_json(folder / f"ours{number}/out/training.json")
        quality = f"dev perplexity {ours['dev_perplexity']:.1f} and {reached:.1f} after {ours['updates']} updates"
        yield Result(title, seconds, peer_seconds, quality)
