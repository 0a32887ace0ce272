"""The graph from raw text to binarised corpora. A stage exists only once something asks for it."""

from functools import cached_property
from pathlib import Path

from tstbt.config import specs
from tstbt.config.data import EvaluationText, Role, TrainingText
from tstbt.config.params import Params
from tstbt.config.specs import Part, Side, SideName
from tstbt.errors import SettingsError
from tstbt.pipeline.layout import ARTIFACTS
from tstbt.pipeline.stages import Stages


def suffixed(name: str, domain: str | None) -> str:
    return f"{name}-{domain}" if domain else name


class DataStages:
    def __init__(self, params: Params, stages: Stages) -> None:
        self._params, self._add = params, stages.add

    def _origin(self, name: str, role: Role, side: SideName | None = None) -> specs.Origin:
        if all(corpus.is_local for corpus in role.corpora):
            return specs.Origin(corpora=role.corpora)
        generated = any(corpus.generated for corpus in role.corpora)
        spec = specs.FetchSpec(corpora=role.corpora, languages=self._params.languages, side=side if generated else None)
        description = f"Generate made-up text for {name}" if generated else f"Download {name}"
        fetched = self._add(f"fetch-{name}", ARTIFACTS / "raw" / name, description, spec)
        # Local corpora are listed too, so that the reading stage depends on their files.
        return specs.Origin(corpora=[c for c in role.corpora if any(file.path for file in c.files)], fetched=fetched)

    def _held_out(self, name: str, sets: dict[str, EvaluationText], without: Path | None) -> Path:
        wanted = {
            key: specs.HeldOutSet(
                origin=self._origin(f"test-{key}" if without is None else key, role), deduplicate=role.deduplicate
            )
            for key, role in sets.items()
        }
        spec = specs.HeldOutSpec(sets=wanted, languages=self._params.languages, without=without)
        return self._add(f"read-{name}", ARTIFACTS / "corpora" / name, f"Read {name} with original languages", spec)

    @cached_property
    def tests(self) -> Path:
        return self._held_out("tests", self._params.data.tests, None)

    @cached_property
    def dev(self) -> Path:
        return self._held_out("dev", {"dev": self._params.data.dev}, self.tests)

    def clean(self, name: str, role: TrainingText, side: SideName | None = None) -> Path:
        params = self._params
        spec = specs.CleanSpec(
            held_out=[self.tests, self.dev],
            bitext=self.bitext if side else None,
            origin=self._origin(name, role, side),
            languages=params.languages,
            side=side,
            cleaning=params.data.cleaning,
            limit=role.limit,
            seed=params.seed,
        )
        description = f"Filter and de-duplicate {name}, and remove dev and test sentences"
        return self._add(f"clean-{name}", ARTIFACTS / "corpora" / name, description, spec)

    @cached_property
    def bitext(self) -> Path:
        return self.clean("bitext", self._params.data.bitext)

    @cached_property
    def subwords(self) -> Path:
        spec = specs.SubwordsSpec(bitext=self.bitext, size=self._params.data.vocabulary)
        return self._add("subwords", ARTIFACTS / "subwords", "Learn the joint vocabulary on the bitext", spec)

    def binarise(self, folder: Path, *sides: SideName, within: str = "") -> list[Side]:
        spec = specs.BinariseSpec(
            sides=[Side(folder=folder, name=side) for side in sides], subwords=self.subwords, within=within
        )
        out = self._add(
            f"binarise-{folder.name}", ARTIFACTS / "binarised" / folder.name, f"Binarise {folder.name}", spec
        )
        return [Side(folder=out, name=side) for side in sides]

    def pairs(self, name: str, reverse: bool = False) -> Part:
        """`bitext` or `dev`, in either direction."""
        sides = self.binarise(getattr(self, name), "source", "target", within="dev" if name == "dev" else "")
        source, target = reversed(sides) if reverse else sides
        return Part(label=name, source=source, target=target)

    def mono(self, side: SideName, domain: str | None = None) -> Side:
        data = self._params.data
        role = getattr(data.domains[domain] if domain else data, f"mono_{side}")
        if role is None:
            where = f"data.domains.{domain}" if domain else "data"
            purpose = "back-translation" if side == "target" else "TST and forward translation"
            raise SettingsError(f"{where}.mono_{side} is missing, and is needed for {purpose} and the style analysis.")
        return Side(folder=self.clean(suffixed(f"mono-{side}", domain), role, side), name=side)

    def binarised_mono(self, side: SideName, domain: str | None = None) -> Side:
        return self.binarise(self.mono(side, domain).folder, side)[0]
