"""A list of stages in which shared work appears once."""

from dataclasses import dataclass
from pathlib import Path

from tstbt.config.specs import Spec
from tstbt.errors import SettingsError


@dataclass(frozen=True)
class Stage:
    name: str
    description: str
    spec: Spec
    out: Path | None


class Stages:
    """In an order in which they can run."""

    def __init__(self) -> None:
        self.by_name: dict[str, Stage] = {}

    def add(self, name: str, out: Path, description: str, spec: Spec) -> Path:
        """The out of this stage, or of an earlier one that does the same."""
        for stage in self.by_name.values():
            if stage.spec == spec and stage.out:
                return stage.out
        if name in self.by_name:
            raise SettingsError(f"Two different stages would be called '{name}'. Rename a system, domain or sweep.")
        self.by_name[name] = Stage(name, description, spec, out)
        return out

    def producers(self) -> dict[Path, Stage]:
        return {stage.out: stage for stage in self.by_name.values() if stage.out}
