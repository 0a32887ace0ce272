"""Systems, their outputs and their segment statistics: all that a report is computed from."""

from dataclasses import dataclass, field

from tstbt.corpus.held_out import HeldOut
from tstbt.evaluation.scoring import Scored


@dataclass(frozen=True)
class Output:
    """One system with one seed. Both mappings are by test set."""

    system: str
    seed: int | None
    lines: dict[str, list[str]]
    cuts: dict[str, dict[str, int]] = field(default_factory=dict)


@dataclass(frozen=True)
class System:
    name: str
    bt: str | None = None
    tst: str | None = None
    ft: bool = False
    twin: str | None = None


@dataclass(frozen=True)
class Results:
    """`scored[metric][test set]` has one row for each of `outputs`. `missing` says why a metric is absent."""

    systems: list[System]
    baseline: str
    outputs: list[Output]
    tests: dict[str, HeldOut]
    metrics: list[str]
    scored: dict[str, dict[str, Scored]]
    missing: dict[str, str] = field(default_factory=dict)
    out_of_domain: list[str] = field(default_factory=list)

    def rows_of(self, system: str) -> list[int]:
        return [row for row, output in enumerate(self.outputs) if output.system == system]

    @property
    def twins(self) -> list[tuple[str, str]]:
        return [(system.name, system.twin) for system in self.systems if system.twin]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each system against the baseline, and against its twin without TST."""
        against_baseline = [(system.name, self.baseline) for system in self.systems if system.name != self.baseline]
        return list(dict.fromkeys(against_baseline + self.twins))

    @property
    def lead_metric(self) -> str | None:
        """The computed metric that agrees best with people, fixed in advance."""
        return next((name for name in ("comet", "bleurt", "chrf", *self.metrics) if name in self.scored), None)
