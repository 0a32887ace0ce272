"""A tiny corpus and tiny models, made with the product's own stages."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tstbt.config import specs
from tstbt.config.data import Generated, Languages
from tstbt.config.method import Training
from tstbt.corpus.binarised import binarise
from tstbt.corpus.generated import write_generated
from tstbt.corpus.subwords import learn_subwords
from tstbt.files import stored_lines, write_lines

EN_DE = Languages(source="en", target="de")


def workspace(folder: Path) -> specs.Workspace:
    space = specs.Workspace(folder / "out", folder / "scratch", key=folder.name, project=folder)
    for path in (space.out, space.scratch):
        path.mkdir(parents=True, exist_ok=True)
    return space


def run(stage: Callable[..., None], spec: specs.Spec, folder: Path, **options: Any) -> Path:
    space = workspace(folder)
    stage(spec, space, **options)
    return space.out


def generated_pairs(folder: Path, part: str, size: int) -> list[list[str]]:
    """Rows of source, target and original language."""
    write_generated(Generated(part=part, size=size), EN_DE, None, folder / f"{part}.tsv")
    return [line.split("\t") for line in stored_lines(folder / f"{part}.tsv")]


@dataclass(frozen=True)
class Toy:
    folder: Path

    @classmethod
    def make(cls, folder: Path) -> "Toy":
        toy = cls(folder)
        for part, size in (("bitext", 1500), ("dev", 60)):
            rows = generated_pairs(folder, part, size)
            for column, side in enumerate(specs.SIDES):
                write_lines(folder / part / f"{side}.txt", (row[column] for row in rows))
        run(learn_subwords, specs.SubwordsSpec(bitext=folder / "bitext", size=800), folder / "subwords")
        for part in ("bitext", "dev"):
            sides = [specs.Side(folder=folder / part, name=side) for side in specs.SIDES]
            run(binarise, specs.BinariseSpec(sides=sides, subwords=toy.subwords), folder / part)
        return toy

    @property
    def subwords(self) -> Path:
        return self.folder / "subwords" / "out"

    def lines(self, part: str, side: str) -> list[str]:
        return list(stored_lines(self.folder / part / f"{side}.txt"))

    def part(self, name: str, **changes: Any) -> specs.Part:
        sides = {side: specs.Side(folder=self.folder / name / "out", name=side) for side in specs.SIDES}
        return specs.Part(**{"label": name} | sides | changes)

    def spec(self, **training: Any) -> specs.TrainSpec:
        brief = {"architecture": "tiny", "max_updates": 12, "validate_every": 4, "patience": 9, "batch_tokens": 512}
        return specs.TrainSpec(
            source_language="en",
            target_language="de",
            subwords=self.subwords,
            parts=[self.part("bitext")],
            dev=self.part("dev"),
            training=Training.model_validate(brief | training),
            seed=1,
        )
